#include "gst/meta/findings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "gst/meta/custom.hpp"
#include "gst/meta/roi.hpp"
#include "gst/meta/tally.hpp"

namespace cudafilters {
namespace {

using RoiMeta = GstVideoRegionOfInterestMeta;

constexpr const char* kLostBoxesMeta = "CudaFiltersLostBoxes";

/// Stock scalers read the negative corner of a ROI meta as unsigned, and scale it to beyond this.
constexpr int kFarthestCorner = 4 * kMaxFrameSide;

bool is_garbled(const Detection& found) {
  const Rect box = found.box;
  return box.width < 0 || box.height < 0 || box.x > kFarthestCorner || box.y > kFarthestCorner ||
         !std::isfinite(found.angle);
}

bool is_roi(const GstMeta* meta) {
  return meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
}

bool is_evidence(const GstMeta* meta) {
  static const std::array kApis{gst_meta_get_info(kSearchMeta)->api,
                                gst_meta_get_info(kTallyMeta)->api,
                                gst_meta_get_info(kLostBoxesMeta)->api};
  return std::ranges::count(kApis, meta->info->api) > 0;
}

/// Most frames have none, and are spared a search for each kind.
bool has_findings(GstBuffer* buffer) {
  gpointer state = nullptr;
  while (const GstMeta* meta = gst_buffer_iterate_meta(buffer, &state)) {
    if (Findings::holds(meta)) return true;
  }
  return has_unreadable_analytics(buffer);
}

TypeNames types_marked_as_lost(GstBuffer* buffer) {
  TypeNames lost;
  for (const GstStructure* fields : all_fields_of(buffer, kLostBoxesMeta)) {
    lost.merge(types_in(fields));
  }
  return lost;
}

/// Where each of `searches` overlaps one of `others` that takes in its type.
void add_shared(const std::vector<Search>& searches, const std::vector<Search>& others,
                std::vector<Search>& shared) {
  const auto add = [&](const Search& search) {
    if (std::ranges::count(shared, search) == 0) shared.push_back(search);
  };
  for (const Search& search : searches) {
    bool has_partner = false;
    for (const Search& other : others) {
      if (other.type != search.type && other.type != kAnyType) continue;
      has_partner = true;
      std::optional<Rect> area = search.area;
      if (const auto theirs = other.area) area = intersection(area.value_or(*theirs), *theirs);
      add({search.type, area, search.inferred && other.inferred});
    }
    // It stays, without an area, so that the boxes of its type do not vouch for the frame.
    if (!has_partner) add({search.type, Rect{}, search.inferred});
  }
}

}  // namespace

void Findings::register_metas() {
  register_search_meta();
  Tally::register_meta();
  std::array<const char*, 1> no_tags{};
  gst_meta_register_custom(
      kLostBoxesMeta, no_tags.data(),
      [](GstBuffer* to, GstCustomMeta* /*meta*/, GstBuffer* from, GQuark /*type*/,
         gpointer /*data*/, gpointer /*user_data*/) -> gboolean {
        TypeNames lost = types_marked_as_lost(from);
        lost.merge(types_marked_as_lost(to));
        set_types(fields_of(to, kLostBoxesMeta), lost);
        return TRUE;
      },
      nullptr, nullptr);
}

bool Findings::holds(const GstMeta* meta) {
  return is_roi(meta) || is_analytics(meta) || is_evidence(meta);
}

Findings::Findings(GstBuffer* buffer) {
  if (!has_findings(buffer)) return;
  searches_ = searches_of(buffer);
  lost_ = types_marked_as_lost(buffer);
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    auto* roi = reinterpret_cast<RoiMeta*>(meta);
    rois_.push_back({detection_in(roi), roi, roi->id});
  }
  if (has_analytics(buffer)) {
    const std::vector<Detection> detections = detections_of(buffer);
    analytics_.push_back({buffer, {detections.begin(), detections.end()}});
  }
  infer_searches();

  const Tally expected = Tally::recorded_on(buffer);
  repeated_ = expected.is_repeated();
  lost_.merge(expected.missing_from(Tally::count(buffer)));
  if (has_unreadable_analytics(buffer)) lost_.insert(kAnyType);
  for (const Detection& found : boxes()) {
    if (is_garbled(found)) lost_.insert(name_of_type(found.type));
  }
}

Findings Findings::between(Findings earlier, const Findings& later) {
  std::vector<Search> shared;
  add_shared(earlier.searches_, later.searches_, shared);
  add_shared(later.searches_, earlier.searches_, shared);
  earlier.searches_ = std::move(shared);
  earlier.append_boxes(later);
  earlier.repeated_ = !earlier.empty();
  return earlier;
}

std::vector<Detection> Findings::boxes() const {
  std::vector<Detection> all;
  const auto add = [&](const std::optional<Detection>& box) {
    if (box) all.push_back(*box);
  };
  std::ranges::for_each(rois_, add, &Roi::box);
  for (const AnalyticsSource& source : analytics_) std::ranges::for_each(source.detections, add);
  return all;
}

std::vector<Detection> Findings::distinct_boxes() const {
  std::vector<Detection> all;
  std::multimap<BoxIdentity, std::size_t> without_twin;
  for (const Roi& roi : rois_) {
    if (!roi.box) continue;
    without_twin.emplace(roi.box->identity(), all.size());
    all.push_back(*roi.box);
  }
  for (const AnalyticsSource& source : analytics_) {
    for (const std::optional<Detection>& found : source.detections) {
      if (!found) continue;
      const auto [twin, end] = without_twin.equal_range(found->identity());
      if (twin == end) {
        all.push_back(*found);
      } else {
        float& confidence = all[without_twin.extract(twin).mapped()].confidence;
        if (found->confidence >= 0) confidence = found->confidence;
      }
    }
  }
  return all;
}

void Findings::change_boxes(
    const std::function<std::optional<Detection>(const Detection&)>& change) {
  const auto apply = [&](std::optional<Detection>& box) {
    if (box) box = change(*box);
  };
  std::ranges::for_each(rois_, apply, &Roi::box);
  for (AnalyticsSource& source : analytics_) std::ranges::for_each(source.detections, apply);
}

void Findings::move(const Geometry& geometry) {
  if (!geometry.moves_pixels()) return;
  move_boxes(geometry);
  for (Search& search : searches_) {
    if (!search.area) continue;
    search.area = geometry.placement.forward_part(*search.area);
    // Our borders hide nothing.
    if (search.area == geometry.placement.area) search.area.reset();
  }
}

// A box of the original that comes back keeps its exact place, and what was said of it on the way.
void Findings::return_to(Findings original, const Geometry& back) {
  if (back.moves_pixels()) move_boxes(back);
  for (Search& search : searches_) {
    search.area = back.placement.forward_part(search.area.value_or(kEverywhere));
    if (search.area == whole(back.to_size())) search.area.reset();
  }
  searches_.insert(searches_.end(), original.searches_.begin(), original.searches_.end());

  const Placement trip = back.placement.inverse();
  std::multimap<BoxIdentity, std::size_t> expected;
  const std::vector<Detection> own = original.boxes();
  for (std::size_t i = 0; i < own.size(); ++i) {
    std::optional<Detection> travelled = own[i].moved(trip);
    if (travelled) travelled = travelled->moved(back.placement);
    if (travelled) expected.emplace(travelled->identity(), i);
  }
  std::vector<bool> came_back(own.size());
  change_boxes([&](const Detection& found) {
    const auto [match, end] = expected.equal_range(found.identity());
    if (match == end) return found;
    const std::size_t index = expected.extract(match).mapped();
    came_back[index] = true;
    Detection exact = found;
    exact.box = own[index].box;
    exact.angle = own[index].angle;
    return exact;
  });
  auto next = came_back.begin();
  original.change_boxes(
      [&](const Detection& found) { return *next++ ? std::nullopt : std::optional(found); });
  append_boxes(original);
}

void Findings::replace(const char* type, std::span<const Rect> boxes, std::span<const int> ids,
                       bool complete) {
  const GQuark quark = g_quark_from_static_string(type);
  change_boxes([&](const Detection& found) {
    return found.type != quark ? std::optional(found) : std::nullopt;
  });
  const std::string name = name_of_type(quark);
  std::erase_if(searches_, [&](const Search& search) { return search.type == name; });
  searches_.push_back({name});
  lost_.erase(name);
  if (!complete) lost_.insert(name);

  std::vector<Detection>& added = added_.emplace();
  added.reserve(boxes.size());
  rois_.reserve(rois_.size() + boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    rois_.emplace_back(added.emplace_back(quark, boxes[i]), nullptr, ids[i]);
  }
}

void Findings::add(std::span<const Detection> found, std::span<const Search> searches) {
  searches_.insert(searches_.end(), searches.begin(), searches.end());
  std::vector<Detection>& added = added_ ? *added_ : added_.emplace();
  int id = 0;
  for (const Roi& roi : rois_) id = std::max(id, std::min(roi.id, G_MAXINT / 2));
  for (const Detection& box : found) {
    added.push_back(box);
    rois_.push_back({box, nullptr, ++id});
  }
}

void Findings::write_to(GstBuffer* buffer) const {
  if (empty() && rois_.empty() && analytics_.empty() && !added_ && !has_findings(buffer)) return;
  // The old ones come first, and go last, since the new ones take their parameters.
  guint replaced = gst_buffer_get_n_meta(buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
  for (const auto& [found, origin, id] : rois_) {
    if (!found) continue;
    // One that was read brings its confidence among its parameters.
    RoiMeta* roi = add_roi(buffer, origin != nullptr ? Detection{found->type, found->box} : *found);
    roi->id = id;
    if (origin == nullptr) continue;
    roi->parent_id = origin->parent_id;
    for (const GList* item = origin->params; item != nullptr; item = item->next) {
      gst_video_region_of_interest_meta_add_param(roi,
                                                  gst_structure_copy(GST_STRUCTURE(item->data)));
    }
  }
  remove_metas(buffer, [&](const GstMeta* meta) {
    const bool is_old = replaced > 0 && is_roi(meta);
    if (is_old) --replaced;
    return is_old;
  });
  write_analytics(buffer, analytics_, added_);
  write_evidence_to(buffer);
}

void Findings::write_evidence_to(GstBuffer* buffer) const {
  remove_metas(buffer, is_evidence);
  if (empty()) return;
  add_searches(buffer, searches_);
  if (!lost_.empty()) set_types(fields_of(buffer, kLostBoxesMeta), lost_);
  Tally tally = Tally::count(buffer);
  if (repeated_) tally.set_repeated();
  tally.raise(buffer);
}

void Findings::infer_searches() {
  TypeNames sought;
  for (const Search& search : searches_) {
    if (search.type == kAnyType && !search.inferred) return;
    sought.insert(search.type);
  }
  std::set<GQuark> types;
  for (const Detection& found : boxes()) types.insert(found.type);
  for (const GQuark type : types) {
    std::string name = name_of_type(type);
    if (sought.insert(name).second) {
      searches_.push_back({.type = std::move(name), .inferred = true});
    }
  }
}

// GStreamer's own transforms drop a box that is only partly cropped away.
void Findings::move_boxes(const Geometry& geometry) {
  change_boxes([&](const Detection& found) { return found.moved(geometry.placement); });
  for (AnalyticsSource& source : analytics_) source.geometry = geometry;
}

void Findings::append_boxes(const Findings& other) {
  rois_.insert(rois_.end(), other.rois_.begin(), other.rois_.end());
  analytics_.insert(analytics_.end(), other.analytics_.begin(), other.analytics_.end());
  lost_.insert(other.lost_.begin(), other.lost_.end());
  repeated_ = repeated_ || other.repeated_;
}

}  // namespace cudafilters

#include "gst/meta/findings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "gst/meta/custom.hpp"
#include "gst/meta/results.hpp"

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

// A corner left of or above the frame is stored as its two's complement.
Detection detection_in(RoiMeta* roi) {
  const auto length = [](guint value) {
    return static_cast<int>(std::min<guint>(value, G_MAXINT));
  };
  double confidence = 1;
  if (const GstStructure* detection =
          gst_video_region_of_interest_meta_get_param(roi, "detection")) {
    gst_structure_get_double(detection, "confidence", &confidence);
  }
  return {
      .type = roi->roi_type,
      .box = {static_cast<int>(roi->x), static_cast<int>(roi->y), length(roi->w), length(roi->h)},
      .confidence = static_cast<float>(confidence)};
}

/// Those that were added first.
void remove_rois(GstBuffer* buffer, guint count) {
  gst_buffer_foreach_meta(
      buffer,
      [](GstBuffer* /*buffer*/, GstMeta** meta, gpointer data) -> gboolean {
        guint& left = *static_cast<guint*>(data);
        if (left > 0 && is_roi(*meta)) {
          *meta = nullptr;
          --left;
        }
        return static_cast<gboolean>(left > 0);
      },
      &count);
}

auto identity_of(GQuark type, Rect box) {
  return std::tuple(type, box.x, box.y, box.width, box.height);
}

}  // namespace

void Findings::register_metas() {
  std::array<const char*, 1> no_tags{};
  gst_meta_register_custom(
      kLostBoxesMeta, no_tags.data(),
      [](GstBuffer* to, GstCustomMeta* /*meta*/, GstBuffer* /*from*/, GQuark /*type*/,
         gpointer /*data*/, gpointer /*user_data*/) -> gboolean {
        fields_of(to, kLostBoxesMeta);
        return TRUE;
      },
      nullptr, nullptr);
}

bool Findings::holds(const GstMeta* meta) { return is_roi(meta) || is_analytics(meta); }

Findings::Findings(GstBuffer* buffer) {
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
  examined_ = !rois_.empty() || !analytics_.empty() || has_no_regions(buffer);
  lost_ = gst_buffer_get_custom_meta(buffer, kLostBoxesMeta) != nullptr ||
          has_unreadable_analytics(buffer) || std::ranges::any_of(boxes(), is_garbled);
}

Findings Findings::between(Findings earlier, const Findings& later) {
  earlier.lost_ = earlier.lost_ || earlier.examined_ != later.examined_;
  earlier.append(later);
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

void Findings::change_boxes(
    const std::function<std::optional<Detection>(const Detection&)>& change) {
  const auto apply = [&](std::optional<Detection>& box) {
    if (box) box = change(*box);
  };
  std::ranges::for_each(rois_, apply, &Roi::box);
  for (AnalyticsSource& source : analytics_) std::ranges::for_each(source.detections, apply);
}

// GStreamer's own transforms drop a box that is only partly cropped away.
void Findings::move(const Geometry& geometry) {
  if (!geometry.moves_pixels()) return;
  change_boxes([&](const Detection& found) { return found.moved(geometry.placement); });
  for (AnalyticsSource& source : analytics_) source.geometry = geometry;
}

// A box of the original that comes back keeps its exact place, and what was said of it on the way.
void Findings::rejoin(Findings original, const Placement& trip) {
  std::multimap<decltype(identity_of({}, {})), std::size_t> expected;
  const std::vector<Detection> own = original.boxes();
  for (std::size_t i = 0; i < own.size(); ++i) {
    std::optional<Rect> place = trip.forward_clipped(own[i].outline());
    if (place) place = trip.inverse().forward_clipped(*place);
    if (place) expected.emplace(identity_of(own[i].type, *place), i);
  }
  std::vector<bool> came_back(own.size());
  change_boxes([&](const Detection& found) {
    const auto [match, end] = expected.equal_range(identity_of(found.type, found.outline()));
    if (match == end) return found;
    const std::size_t index = expected.extract(match).mapped();
    came_back[index] = true;
    return found.placed_at(own[index].outline());
  });
  auto next = came_back.begin();
  original.change_boxes(
      [&](const Detection& found) { return *next++ ? std::nullopt : std::optional(found); });
  append(original);
}

void Findings::replace(const char* type, std::span<const Rect> boxes, std::span<const int> ids) {
  const GQuark quark = g_quark_from_static_string(type);
  change_boxes([&](const Detection& found) {
    return found.type != quark ? std::optional(found) : std::nullopt;
  });
  std::vector<Detection>& added = added_.emplace();
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    added.push_back({.type = quark, .box = boxes[i]});
    rois_.push_back({added.back(), nullptr, ids[i]});
  }
}

void Findings::write_to(GstBuffer* buffer) const {
  const guint replaced = gst_buffer_get_n_meta(buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
  for (const auto& [found, origin, id] : rois_) {
    if (!found) continue;
    const auto [x, y, width, height] = found->box;
    RoiMeta* roi =
        gst_buffer_add_video_region_of_interest_meta_id(buffer, found->type, x, y, width, height);
    roi->id = id;
    if (origin == nullptr) continue;
    roi->parent_id = origin->parent_id;
    for (const GList* item = origin->params; item != nullptr; item = item->next) {
      gst_video_region_of_interest_meta_add_param(roi,
                                                  gst_structure_copy(GST_STRUCTURE(item->data)));
    }
  }
  remove_rois(buffer, replaced);
  write_analytics(buffer, analytics_, added_);
  if (lost_) fields_of(buffer, kLostBoxesMeta);
}

void Findings::append(const Findings& other) {
  rois_.insert(rois_.end(), other.rois_.begin(), other.rois_.end());
  analytics_.insert(analytics_.end(), other.analytics_.begin(), other.analytics_.end());
  examined_ = examined_ || other.examined_;
  lost_ = lost_ || other.lost_;
}

}  // namespace cudafilters

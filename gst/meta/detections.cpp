#include "gst/meta/detections.hpp"

#include <gst/analytics/analytics.h>

#include <cmath>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "gst/base/handles.hpp"
#include "gst/meta/lost_boxes.hpp"

namespace cudafilters {
namespace {

// Growing it entry by entry takes cubic time.
GstAnalyticsRelationMeta* add_meta_with_room(GstBuffer* buffer, gsize entries) {
  constexpr gsize kBytesPerEntry = 64;
  GstAnalyticsRelationMetaInitParams sizes{entries + 1, (entries + 1) * kBytesPerEntry};
  return gst_buffer_add_analytics_relation_meta_full(buffer, &sizes);
}

struct Detection {
  GQuark type = 0;
  Rect box;
  float angle = 0;
  float confidence = 0;
};

Detection read_detection(GstAnalyticsODMtd& entry) {
  Detection found{.type = gst_analytics_od_mtd_get_obj_type(&entry), .box = {}};
  auto& [x, y, width, height] = found.box;
#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_od_mtd_get_oriented_location(&entry, &x, &y, &width, &height, &found.angle,
                                             &found.confidence);
#else
  gst_analytics_od_mtd_get_location(&entry, &x, &y, &width, &height, &found.confidence);
#endif
  return found;
}

/// Returns the entry's id.
guint add_detection(GstAnalyticsRelationMeta* meta, const Detection& detection) {
  const auto [x, y, width, height] = detection.box;
  GstAnalyticsODMtd entry{};
#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_relation_meta_add_oriented_od_mtd(meta, detection.type, x, y, width, height,
                                                  detection.angle, detection.confidence, &entry);
#else
  gst_analytics_relation_meta_add_od_mtd(meta, detection.type, x, y, width, height,
                                         detection.confidence, &entry);
#endif
  return entry.id;
}

/// The upright box round one that may be tilted about its centre.
Rect outline_of(const Detection& detection) {
  const auto [x, y, width, height] = detection.box;
  const double cosine = std::abs(std::cos(detection.angle));
  const double sine = std::abs(std::sin(detection.angle));
  const double across = width * cosine + height * sine;
  const double down = width * sine + height * cosine;
  const auto nearest = [](double value) {
    return static_cast<int>(std::round(limit<double>(value, G_MININT, G_MAXINT)));
  };
  return {nearest(x + (width - across) / 2), nearest(y + (height - down) / 2), nearest(across),
          nearest(down)};
}

/// Whether both axes scale alike, but for the rounding of sizes.
bool keeps_angles(const Placement& placement) {
  const Size from = placement.orientation.turn(placement.source.size());
  const double across = static_cast<double>(placement.area.width) / from.width;
  const double down = static_cast<double>(placement.area.height) / from.height;
  return std::abs(across / down - 1) < 0.01;
}

std::optional<Detection> moved(Detection detection, const Placement& placement) {
  const std::optional<Rect> visible = placement.forward_clipped(outline_of(detection));
  if (!visible) return std::nullopt;
  if (detection.angle == 0 || !keeps_angles(placement)) {
    return Detection{.type = detection.type, .box = *visible, .confidence = detection.confidence};
  }
  // Clipping would move the centre that a tilted box turns about.
  detection.box = placement.forward(detection.box);
  if (placement.orientation.is_reflection()) detection.angle *= -1;
  return detection;
}

/// An entry's type is the address of its implementation.
const GstAnalyticsMtdImpl* implementation_of(GstAnalyticsMtd& entry) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const GstAnalyticsMtdImpl*>(gst_analytics_mtd_get_mtd_type(&entry));
}

/// Returns the copy's id.
guint copy_entry(GstAnalyticsMtd entry, GstBuffer* from, GstAnalyticsRelationMeta* result,
                 GstBuffer* to) {
  const GstAnalyticsMtdImpl* kind = implementation_of(entry);
  const gsize size = gst_analytics_mtd_get_size(&entry);
  GstAnalyticsMtd copy{};
  void* bytes = gst_analytics_relation_meta_add_mtd(result, kind, size, &copy);
  if (bytes == nullptr) throw std::bad_alloc();
  std::memcpy(bytes, gst_analytics_relation_meta_get_mtd_data(entry.meta, entry.id), size);
  if (kind->mtd_meta_transform != nullptr) {
    // This takes the references that the bytes stand for.
    GstMetaTransformCopy all{.region = FALSE, .offset = 0, .size = static_cast<gsize>(-1)};
    kind->mtd_meta_transform(to, &copy, from, g_quark_from_static_string("gst-copy"), &all);
  }
  return copy.id;
}

/// A mask cannot be turned or cut, and GStreamer 1.28 leaks one that it is asked to turn or cut.
bool is_stranded_mask([[maybe_unused]] GstAnalyticsMtd& entry,
                      [[maybe_unused]] const Placement& placement) {
#if GST_CHECK_VERSION(1, 26, 0)
  if (gst_analytics_mtd_get_mtd_type(&entry) == gst_analytics_segmentation_mtd_get_mtd_type()) {
    int x = 0;
    int y = 0;
    guint width = 0;
    guint height = 0;
    const BufferPtr mask(gst_analytics_segmentation_mtd_get_mask(&entry, &x, &y, &width, &height));
    const Rect shown = placement.source;
    return placement.orientation != Orientation{} || x < shown.x || y < shown.y ||
           gint64{x} + width > shown.x + shown.width || gint64{y} + height > shown.y + shown.height;
  }
#endif
  return false;
}

std::optional<guint> move_entry(GstAnalyticsMtd entry, GstBuffer* from,
                                GstAnalyticsRelationMeta* result, GstBuffer* to,
                                const MetaTransform& own_transform) {
  const GstAnalyticsMtdImpl* kind = implementation_of(entry);
  if (kind->mtd_meta_transform == nullptr) return copy_entry(entry, from, result, to);

  // Only its own code can move such an entry, and GStreamer calls that only for a whole meta.
  const BufferPtr before(gst_buffer_new());
  const BufferPtr after(gst_buffer_new());
  GstAnalyticsRelationMeta* alone = add_meta_with_room(before.get(), 1);
  copy_entry(entry, from, alone, before.get());
  if (!own_transform(reinterpret_cast<GstMeta*>(alone), before.get(), after.get())) {
    return std::nullopt;
  }
  GstAnalyticsMtd arrived{0, gst_buffer_get_analytics_relation_meta(after.get())};
  if (gst_analytics_relation_get_length(arrived.meta) == 0 || implementation_of(arrived) != kind) {
    return std::nullopt;
  }
  return copy_entry(arrived, after.get(), result, to);
}

/// One relation meta on its way to another. Entries cannot be removed or changed, so it is rebuilt.
class Rebuild {
 public:
  /// `change` gives what becomes of a detection, if anything.
  template <class Change>
  Rebuild(GstAnalyticsRelationMeta* meta, const Change& change)
      : meta_(meta), entries_(gst_analytics_relation_get_length(meta)) {
    for (guint id = 0; id < entries_.size(); ++id) {
      GstAnalyticsMtd entry{};
      if (gst_analytics_relation_meta_get_od_mtd(meta, id, &entry) != FALSE) {
        entries_[id].is_detection = true;
        entries_[id].detection = change(read_detection(entry));
      }
      gpointer state = nullptr;
      while (gst_analytics_relation_meta_get_direct_related(meta, id, GST_ANALYTICS_REL_TYPE_ANY,
                                                            GST_ANALYTICS_MTD_TYPE_ANY, &state,
                                                            &entry) != FALSE) {
        relations_.emplace_back(id, entry.id);
      }
    }
    for (const auto& [one, other] : relations_) {
      entries_[one].relate_to(entries_[other]);
      entries_[other].relate_to(entries_[one]);
    }
  }

  /// `transfer(entry)` adds an entry of another kind, and gives its id if it could.
  template <class Transfer>
  void append_to(GstAnalyticsRelationMeta* result, const Transfer& transfer) {
    for (guint id = 0; id < entries_.size(); ++id) {
      Entry& entry = entries_[id];
      GstAnalyticsMtd original{id, meta_};
      if (entry.detection) {
        entry.new_id = add_detection(result, *entry.detection);
      } else if (!entry.is_detection && (entry.of_kept || !entry.of_dropped) &&
                 implementation_of(original) != nullptr) {
        entry.new_id = transfer(original);
      }
    }
    for (const auto& [one, other] : relations_) {
      const std::optional<guint> first = entries_[one].new_id;
      const std::optional<guint> second = entries_[other].new_id;
      if (!first || !second) continue;
      gst_analytics_relation_meta_set_relation(
          result, gst_analytics_relation_meta_get_relation(meta_, one, other), *first, *second);
    }
  }

 private:
  struct Entry {
    void relate_to(const Entry& other) {
      if (other.is_detection) (other.detection ? of_kept : of_dropped) = true;
    }

    bool is_detection = false;
    std::optional<Detection> detection;  ///< If it is kept.
    bool of_kept = false;                ///< Whether it is related to such a detection.
    bool of_dropped = false;
    std::optional<guint> new_id;
  };

  GstAnalyticsRelationMeta* meta_;
  std::vector<Entry> entries_;
  std::vector<std::pair<guint, guint>> relations_;
};

/// A new meta on `to` with room for all of `meta` and for `spare_entries`.
GstAnalyticsRelationMeta* meta_like(GstAnalyticsRelationMeta* meta, GstBuffer* to,
                                    gsize spare_entries = 0) {
  return add_meta_with_room(to, gst_analytics_relation_get_length(meta) + spare_entries);
}

template <class Change>
void append_entries(GstAnalyticsRelationMeta* meta, GstBuffer* from,
                    GstAnalyticsRelationMeta* result, GstBuffer* to, const Change& change) {
  Rebuild(meta, change).append_to(result, [&](GstAnalyticsMtd entry) {
    return copy_entry(entry, from, result, to);
  });
}

/// Leaves out the detections of type `dropped`, if there is one.
GstAnalyticsRelationMeta* copy_meta(GstAnalyticsRelationMeta* meta, GstBuffer* from, GstBuffer* to,
                                    std::optional<GQuark> dropped = {}, gsize spare_entries = 0) {
  GstAnalyticsRelationMeta* result = meta_like(meta, to, spare_entries);
  append_entries(meta, from, result, to, [&](const Detection& found) {
    return found.type != dropped ? std::optional(found) : std::nullopt;
  });
  return result;
}

/// The buffer's meta, made if need be, without detections of type `dropped` and with room for more.
GstAnalyticsRelationMeta* make_room(GstBuffer* buffer, gsize entries,
                                    std::optional<GQuark> dropped = {}) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  if (meta == nullptr) return add_meta_with_room(buffer, entries);

  // A buffer holds only one, so the entries that stay wait on another.
  const BufferPtr aside(gst_buffer_new());
  GstAnalyticsRelationMeta* kept = copy_meta(meta, buffer, aside.get(), dropped);
  remove_analytics(buffer);
  return copy_meta(kept, aside.get(), buffer, std::nullopt, entries);
}

}  // namespace

void attach_detections(GstBuffer* buffer, const char* type, std::span<const Rect> boxes) {
  if (has_unreadable_analytics(buffer)) mark_lost_boxes(buffer);
  const GQuark quark = g_quark_from_static_string(type);
  GstAnalyticsRelationMeta* meta = make_room(buffer, boxes.size(), quark);
  for (const Rect& box : boxes) add_detection(meta, {.type = quark, .box = box, .confidence = 1});
}

std::vector<FoundBox> detections_of(GstBuffer* buffer) {
  std::vector<FoundBox> boxes;
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  for (guint id = 0; meta != nullptr && id < gst_analytics_relation_get_length(meta); ++id) {
    GstAnalyticsODMtd entry{};
    if (gst_analytics_relation_meta_get_od_mtd(meta, id, &entry) != FALSE) {
      const Detection found = read_detection(entry);
      boxes.push_back({outline_of(found), found.type, found.confidence});
    }
  }
  return boxes;
}

void add_detections(GstBuffer* from, GstBuffer* to, std::span<const std::optional<Rect>> places) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(from);
  if (meta == nullptr) return;
  auto place = places.begin();
  append_entries(meta, from, make_room(to, gst_analytics_relation_get_length(meta)), to,
                 [&](const Detection& found) -> std::optional<Detection> {
                   const std::optional<Rect> box = *place++;
                   if (!box) return std::nullopt;
                   if (*box == outline_of(found)) return found;
                   return Detection{
                       .type = found.type, .box = *box, .confidence = found.confidence};
                 });
}

bool has_analytics(GstBuffer* buffer) {
  return gst_buffer_get_analytics_relation_meta(buffer) != nullptr;
}

void remove_analytics(GstBuffer* buffer) {
  if (GstMeta* meta = gst_buffer_get_meta(buffer, GST_ANALYTICS_RELATION_META_API_TYPE)) {
    gst_buffer_remove_meta(buffer, meta);
  }
}

bool has_unreadable_analytics(GstBuffer* buffer) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  for (guint id = 0; meta != nullptr && id < gst_analytics_relation_get_length(meta); ++id) {
    GstAnalyticsMtd entry{id, meta};
    if (implementation_of(entry) == nullptr) return true;
    if (gst_analytics_relation_meta_get_od_mtd(meta, id, &entry) != FALSE &&
        !std::isfinite(read_detection(entry).angle)) {
      return true;
    }
  }
  return false;
}

bool copy_analytics(GstMeta* meta, GstBuffer* from, GstBuffer* to) {
  if (meta->info->api != GST_ANALYTICS_RELATION_META_API_TYPE) return false;
  copy_meta(reinterpret_cast<GstAnalyticsRelationMeta*>(meta), from, to);
  return true;
}

bool move_analytics(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Placement& placement,
                    const MetaTransform& own_transform) {
  if (meta->info->api != GST_ANALYTICS_RELATION_META_API_TYPE) return false;
  const auto follow = [&](const Detection& found) { return moved(found, placement); };
  auto* original = reinterpret_cast<GstAnalyticsRelationMeta*>(meta);
  GstAnalyticsRelationMeta* result = meta_like(original, to);
  Rebuild(original, follow).append_to(result, [&](GstAnalyticsMtd entry) -> std::optional<guint> {
    if (is_stranded_mask(entry, placement)) return std::nullopt;
    return move_entry(entry, from, result, to, own_transform);
  });
  return true;
}

}  // namespace cudafilters

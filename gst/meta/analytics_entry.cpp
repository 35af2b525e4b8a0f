#include "gst/meta/analytics_entry.hpp"

#include <algorithm>
#include <new>
#include <span>

namespace cudafilters::analytics {
namespace {

std::span<std::byte> bytes_of(Entry entry) {
  return {static_cast<std::byte*>(gst_analytics_relation_meta_get_mtd_data(entry.meta, entry.id)),
          gst_analytics_mtd_get_size(&entry)};
}

Entry add_entry(Meta* meta, const GstAnalyticsMtdImpl* kind, gsize size) {
  Entry entry{};
  if (gst_analytics_relation_meta_add_mtd(meta, kind, size, &entry) == nullptr) {
    throw std::bad_alloc();
  }
  return entry;
}

/// The tag lies outside the entry's own bytes, in those versions of GStreamer that have one.
template <class Handle>
void copy_semantic_tag([[maybe_unused]] Handle from, [[maybe_unused]] Handle to) {
  if constexpr (requires { gst_analytics_mtd_get_semantic_tag(&from); }) {
    g_autofree gchar* tag = gst_analytics_mtd_get_semantic_tag(&from);
    gst_analytics_mtd_set_semantic_tag(&to, tag);
  }
}

/// A mask cannot be rotated or cut, and GStreamer 1.28 leaks one that it is asked to rotate or cut.
bool is_stranded_mask([[maybe_unused]] Entry entry, [[maybe_unused]] const Placement& placement) {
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

Entry first_entry_of(GstBuffer* buffer) {
  return {0, gst_buffer_get_analytics_relation_meta(buffer)};
}

}  // namespace

Meta* add_meta_with_room(GstBuffer* buffer, gsize entries) {
  constexpr gsize kBytesPerEntry = 96;
  GstAnalyticsRelationMetaInitParams sizes{entries + 1, (entries + 1) * kBytesPerEntry};
  Meta* meta = gst_buffer_add_analytics_relation_meta_full(buffer, &sizes);
  // Or it would come back from the pool, empty, on another frame.
  GstMetaFlags& flags = GST_META_FLAGS(meta);
  flags = static_cast<GstMetaFlags>(flags & ~GST_META_FLAG_POOLED);
  return meta;
}

// An entry's type is the address of its implementation.
const GstAnalyticsMtdImpl* kind_of(Entry entry) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const GstAnalyticsMtdImpl*>(gst_analytics_mtd_get_mtd_type(&entry));
}

std::optional<Detection> detection_in(Entry entry) {
  if (gst_analytics_mtd_get_mtd_type(&entry) != gst_analytics_od_mtd_get_mtd_type()) {
    return std::nullopt;
  }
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

Entry add_detection(Meta* meta, const Detection& detection) {
  const auto [x, y, width, height] = detection.box;
  Entry entry{};
#if GST_CHECK_VERSION(1, 26, 0)
  gst_analytics_relation_meta_add_oriented_od_mtd(meta, detection.type, x, y, width, height,
                                                  detection.angle, detection.confidence, &entry);
#else
  gst_analytics_relation_meta_add_od_mtd(meta, detection.type, x, y, width, height,
                                         detection.confidence, &entry);
#endif
  return entry;
}

// There are no setters. Two new entries, with the old and the new values, show which bytes change.
void change_detection(Entry entry, const Detection& detection) {
  const std::optional<Detection> old = detection_in(entry);
  if (!old || (old->box == detection.box && old->angle == detection.angle)) return;
  const BufferPtr scratch(gst_buffer_new());
  Meta* meta = add_meta_with_room(scratch.get(), 2);
  const Entry with_old = add_detection(meta, *old);
  const std::span after = bytes_of(add_detection(meta, detection));
  const std::span before = bytes_of(with_old);
  const std::span target = bytes_of(entry);
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (before[i] != after[i]) target[i] = after[i];
  }
}

Entry add_copy(Entry entry, GstBuffer* from, Meta* meta, GstBuffer* to) {
  const GstAnalyticsMtdImpl* kind = kind_of(entry);
  Entry copy = add_entry(meta, kind, bytes_of(entry).size());
  std::ranges::copy(bytes_of(entry), bytes_of(copy).begin());
  copy_semantic_tag(entry, copy);
  if (kind->mtd_meta_transform != nullptr) {
    // This takes the references that the bytes stand for.
    GstMetaTransformCopy all{.region = FALSE, .offset = 0, .size = static_cast<gsize>(-1)};
    kind->mtd_meta_transform(to, &copy, from, g_quark_from_static_string("gst-copy"), &all);
  }
  return copy;
}

Entry add_vacancy(Meta* meta) {
  static const GstAnalyticsMtdImpl kVacancy = [] {
    GstAnalyticsMtdImpl kind{};
    kind.name = "cudafilters-vacancy";
    return kind;
  }();
  return add_entry(meta, &kVacancy, 0);
}

std::optional<MovedEntry> MovedEntry::of(Entry entry, GstBuffer* from, const Geometry& geometry) {
  MovedEntry moved;
  if (kind_of(entry)->mtd_meta_transform == nullptr) return moved;
  if (is_stranded_mask(entry, geometry.placement)) return std::nullopt;

  // GStreamer calls an entry's transform only for a whole meta.
  const BufferPtr alone(gst_buffer_new());
  Meta* meta = add_meta_with_room(alone.get(), 1);
  add_copy(entry, from, meta, alone.get());
  moved.buffer_.reset(gst_buffer_new());
  if (!move_meta(reinterpret_cast<GstMeta*>(meta), alone.get(), moved.buffer_.get(), geometry)) {
    return std::nullopt;
  }
  const Entry arrived = first_entry_of(moved.buffer_.get());
  if (gst_analytics_relation_get_length(arrived.meta) == 0 || kind_of(arrived) != kind_of(entry)) {
    return std::nullopt;
  }
  return moved;
}

// Each then owns the references that the other had.
void MovedEntry::replace(Entry copy) {
  if (buffer_) std::ranges::swap_ranges(bytes_of(copy), bytes_of(first_entry_of(buffer_.get())));
}

}  // namespace cudafilters::analytics

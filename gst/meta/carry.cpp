#include "gst/meta/carry.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <new>
#include <optional>
#include <string_view>

#include "gst/meta/boxes.hpp"
#include "gst/meta/detections.hpp"
#include "gst/meta/lost_boxes.hpp"
#include "gst/meta/results.hpp"
#include "gst/meta/source.hpp"

namespace cudafilters {
namespace {

bool has_any_tag(const GstMeta* meta, std::initializer_list<const char*> tags) {
  return std::ranges::any_of(tags, [&](const char* tag) {
    return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag)) != FALSE;
  });
}

Size size_of(const GstVideoInfo& info) { return {info.width, info.height}; }

/// Says whether the meta arrived: some report success for a transform that they do not know.
bool transform(GstMeta* meta, GstBuffer* from, GstBuffer* to, GQuark type, gpointer data) {
  const guint before = gst_buffer_get_n_meta(to, meta->info->api);
  meta->info->transform_func(to, meta, from, type, data);
  return gst_buffer_get_n_meta(to, meta->info->api) > before;
}

void copy(GstMeta* meta, GstBuffer* from, GstBuffer* to) {
  if (copy_analytics(meta, from, to)) return;
  GstMetaTransformCopy all{.region = FALSE, .offset = 0, .size = static_cast<gsize>(-1)};
  meta->info->transform_func(to, meta, from, g_quark_from_static_string("gst-copy"), &all);
}

/// The scale transform knows nothing of crops, turns and borders before the picture.
bool scale(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
  const Size area = geometry.placement.area.size();
  if (geometry.placement != Placement::stretching(size_of(geometry.from), area)) return false;
  GstVideoInfo input = geometry.from;
  GstVideoInfo output = geometry.to;
  output.width = area.width;
  output.height = area.height;
  GstVideoMetaTransform sizes{&input, &output};
  return transform(meta, from, to, gst_video_meta_transform_scale_get_quark(), &sizes);
}

/// By the meta's own transform.
bool move_with_picture(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
#if GST_CHECK_VERSION(1, 28, 0)
  const auto& [source, orientation, area] = geometry.placement;
  const Placement at_origin{whole(source.size()), orientation, whole(area.size())};
  const Point origin = at_origin.forward(Point{0, 0});
  const Point across = at_origin.forward(Point{1, 0});
  const Point down = at_origin.forward(Point{0, 1});
  const auto entry = [](double value) { return static_cast<float>(value); };
  GstVideoMetaTransformMatrix matrix{
      &geometry.from,
      {source.x, source.y, source.width, source.height},
      &geometry.to,
      {area.x, area.y, area.width, area.height},
      {{entry(across.x - origin.x), entry(down.x - origin.x), entry(origin.x)},
       {entry(across.y - origin.y), entry(down.y - origin.y), entry(origin.y)},
       {0, 0, 1}}};
  if (transform(meta, from, to, gst_video_meta_transform_matrix_get_quark(), &matrix)) return true;
#else
  // That nothing was found holds for any placement, so the table needs only the new size.
  if (is_table_of_no_regions(meta, from)) {
    GstVideoInfo input = geometry.from;
    GstVideoInfo output = geometry.to;
    GstVideoMetaTransform sizes{&input, &output};
    return transform(meta, from, to, gst_video_meta_transform_scale_get_quark(), &sizes);
  }
#endif
  return scale(meta, from, to, geometry);
}

// GStreamer's own transform drops a box that is only partly cropped away.
void move_roi(const GstVideoRegionOfInterestMeta& roi, GstBuffer* to, const Placement& placement) {
  if (const std::optional<Rect> box = placement.forward_clipped(box_of(roi))) {
    add_roi(roi, to, *box);
  }
}

void move(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
  const Placement& placement = geometry.placement;
  const auto own_transform = [&](GstMeta* moved, GstBuffer* before, GstBuffer* after) {
    return move_with_picture(moved, before, after, geometry);
  };
  if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    move_roi(*reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta), to, placement);
  } else if (!move_analytics(meta, from, to, placement, own_transform) &&
             !own_transform(meta, from, to)) {
    const bool stale = has_any_tag(meta, {GST_META_TAG_VIDEO_SIZE_STR}) ||
                       (placement.orientation != Orientation{} &&
                        has_any_tag(meta, {GST_META_TAG_VIDEO_ORIENTATION_STR}));
    if (!stale) copy(meta, from, to);
  }
}

}  // namespace

void carry_metadata(GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
  gst_buffer_copy_into(to, from, combine(GST_BUFFER_COPY_FLAGS, GST_BUFFER_COPY_TIMESTAMPS), 0, -1);

  const Size size = size_of(geometry.from);
  const bool unmoved =
      size == size_of(geometry.to) && geometry.placement == Placement::stretching(size, size);
  const bool converted = geometry.from.finfo != geometry.to.finfo;
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &state)) {
    if (meta->info->transform_func == nullptr ||
        has_any_tag(meta, {GST_META_TAG_MEMORY_STR, GST_META_TAG_MEMORY_REFERENCE_STR}) ||
        (converted && has_any_tag(meta, {GST_META_TAG_VIDEO_COLORSPACE_STR}))) {
      continue;
    }
    if (unmoved) {
      copy(meta, from, to);
    } else {
      move(meta, from, to, geometry);
    }
  }
  carry_loss_of_boxes(from, to);
  if (geometry.placement != Placement::stretching(size, size_of(geometry.to))) {
    mark_source_rearranged(to);
  }
}

BufferPtr stand_in_for(GstBuffer* buffer) {
  BufferPtr result(gst_buffer_copy_region(
      buffer, combine(GST_BUFFER_COPY_FLAGS, GST_BUFFER_COPY_TIMESTAMPS, GST_BUFFER_COPY_MEMORY), 0,
      -1));
  if (!result) throw std::bad_alloc();
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(buffer, &state)) {
    if (meta->info->transform_func != nullptr) copy(meta, buffer, result.get());
  }
  carry_loss_of_boxes(buffer, result.get());
  // A pool throws away a buffer that comes back while its memory is still shared.
  if (buffer->pool != nullptr) gst_buffer_add_parent_buffer_meta(result.get(), buffer);
  return result;
}

BufferPtr make_writable(BufferPtr buffer) {
  if (gst_buffer_is_writable(buffer.get()) != FALSE) return buffer;
  return stand_in_for(buffer.get());
}

void remove_unrepeatable_metas(GstBuffer* buffer) {
  // By name, because not every GStreamer version has all of them.
  static constexpr std::array<std::string_view, 4> kApis{
      "GstVideoCaptionMetaAPI", "GstVideoTimeCodeMetaAPI", "GstAncillaryMetaAPI",
      "GstVideoSEIUserDataUnregisteredMetaAPI"};
  gst_buffer_foreach_meta(
      buffer,
      [](GstBuffer* /*buffer*/, GstMeta** meta, gpointer /*data*/) -> gboolean {
        if (std::ranges::count(kApis, g_type_name((*meta)->info->api)) > 0) *meta = nullptr;
        return TRUE;
      },
      nullptr);
}

}  // namespace cudafilters

#include "gst/meta/carry.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string_view>

#include "gst/base/handles.hpp"

namespace cudafilters {
namespace {

bool has_any_tag(const GstMeta* meta, std::initializer_list<const char*> tags) {
  return std::ranges::any_of(tags, [&](const char* tag) {
    return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag)) != FALSE;
  });
}

bool is_roi(const GstMeta* meta) {
  return meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
}

/// Says whether the meta arrived: some report success for a transform that they do not know.
bool transform(GstMeta* meta, GstBuffer* from, GstBuffer* to, GQuark type, gpointer data) {
  // ROIs tell the truth, and come in numbers that make counting slow.
  if (is_roi(meta)) return meta->info->transform_func(to, meta, from, type, data) != FALSE;
  const guint before = gst_buffer_get_n_meta(to, meta->info->api);
  meta->info->transform_func(to, meta, from, type, data);
  return gst_buffer_get_n_meta(to, meta->info->api) > before;
}

void copy(GstMeta* meta, GstBuffer* from, GstBuffer* to) {
  GstMetaTransformCopy whole{.region = FALSE, .offset = 0, .size = static_cast<gsize>(-1)};
  meta->info->transform_func(to, meta, from, g_quark_from_static_string("gst-copy"), &whole);
}

/// The scale transform knows nothing of borders, so of its results only ROIs can be placed there.
bool scale(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
  const Rect area = geometry.area;
  const bool shifted = area.x != 0 || area.y != 0;
  if (shifted && !is_roi(meta)) return false;

  GstVideoInfo input = geometry.from;
  GstVideoInfo output = geometry.to;
  output.width = area.width;
  output.height = area.height;
  GstVideoMetaTransform sizes{&input, &output};
  if (!transform(meta, from, to, gst_video_meta_transform_scale_get_quark(), &sizes)) return false;
  if (!shifted) return true;

  GstMeta* newest = nullptr;
  gpointer state = nullptr;
  while (GstMeta* next = gst_buffer_iterate_meta_filtered(to, &state, meta->info->api)) {
    newest = next;
  }
  auto* roi = reinterpret_cast<GstVideoRegionOfInterestMeta*>(newest);
  roi->x += area.x;
  roi->y += area.y;
  return true;
}

bool move_with_picture(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
#if GST_CHECK_VERSION(1, 28, 0)
  const GstVideoRectangle source{0, 0, geometry.from.width, geometry.from.height};
  const auto [x, y, width, height] = geometry.area;
  const GstVideoRectangle target{x, y, width, height};
  GstVideoMetaTransformMatrix matrix{};
  gst_video_meta_transform_matrix_init(&matrix, &geometry.from, &source, &geometry.to, &target);
  if (transform(meta, from, to, gst_video_meta_transform_matrix_get_quark(), &matrix)) return true;
#endif
  return scale(meta, from, to, geometry);
}

}  // namespace

void carry_metadata(GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
  gst_buffer_copy_into(to, from, combine(GST_BUFFER_COPY_FLAGS, GST_BUFFER_COPY_TIMESTAMPS), 0, -1);

  const Size input{geometry.from.width, geometry.from.height};
  const bool unmoved =
      input == Size{geometry.to.width, geometry.to.height} && input == geometry.area.size();
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &state)) {
    if (meta->info->transform_func == nullptr ||
        has_any_tag(meta, {GST_META_TAG_MEMORY_STR, GST_META_TAG_MEMORY_REFERENCE_STR})) {
      continue;
    }
    if (!unmoved && move_with_picture(meta, from, to, geometry)) continue;
    if (unmoved || !has_any_tag(meta, {GST_META_TAG_VIDEO_SIZE_STR})) copy(meta, from, to);
  }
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

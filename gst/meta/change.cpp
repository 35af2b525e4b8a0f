#include "gst/meta/change.hpp"

#include <cstdlib>

namespace cudafilters {
namespace {

Change resized(const GstVideoInfo* from, const GstVideoInfo* to) {
  const Size size{to->width, to->height};
  return {.scales = size != Size{from->width, from->height}, .size = size};
}

}  // namespace

std::optional<Change> change_of(GQuark type, gpointer data) {
  if (GST_META_TRANSFORM_IS_COPY(type)) return Change{};
  if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
    const auto* scale = static_cast<const GstVideoMetaTransform*>(data);
    return resized(scale->in_info, scale->out_info);
  }
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(type)) {
    const auto* matrix = static_cast<const GstVideoMetaTransformMatrix*>(data);
    const GstVideoInfo* from = matrix->in_info;
    const GstVideoInfo* to = matrix->out_info;
    Change change = resized(from, to);
    // Only scaling leaves these three corners in their corners, give or take its rounding.
    const int slack = change.scales ? 1 : 0;
    for (const auto& [right, low] : {std::array{0, 0}, {1, 0}, {0, 1}}) {
      int x = right * from->width;
      int y = low * from->height;
      gst_video_meta_transform_matrix_point(matrix, &x, &y);
      change.rearranges = change.rearranges || std::abs(x - right * to->width) > slack ||
                          std::abs(y - low * to->height) > slack;
    }
    return change;
  }
#endif
  return std::nullopt;
}

}  // namespace cudafilters

#include "gst/meta/change.hpp"

#include <algorithm>
#include <cstdlib>

namespace cudafilters {
namespace {

const Placement kNowhere{{0, 0, 1, 1}, {}, {}};

Change resized(const GstVideoInfo* from, const GstVideoInfo* to) {
  const Size size{to->width, to->height};
  const Size before{from->width, from->height};
  return {.scales = size != before, .size = size, .placement = Placement::stretching(before, size)};
}

/// The scale transform does not tell of borders, which scalers add by default to keep the picture's
/// shape. Thinner ones move a box no more than rounding does.
bool may_add_borders(const GstVideoInfo& from, const GstVideoInfo& to) {
  constexpr double kThinnest = 2;
  const auto shape = [](const GstVideoInfo& of) {
    return static_cast<double>(of.width) * of.par_n / of.height / of.par_d;
  };
  const double widening = shape(to) / shape(from);
  return std::max(to.width * (1 - 1 / widening), to.height * (1 - widening)) > kThinnest;
}

#if GST_CHECK_VERSION(1, 28, 0)
Placement placement_of(const GstVideoMetaTransformMatrix& transform) {
  const auto rect = [](const GstVideoRectangle& of) { return Rect{of.x, of.y, of.w, of.h}; };
  const Rect source = intersection(rect(transform.in_rectangle),
                                   {0, 0, transform.in_info->width, transform.in_info->height});
  const auto& matrix = transform.matrix;
  const bool upright = matrix[0][1] == 0 && matrix[1][0] == 0;
  const bool transposed = matrix[0][0] == 0 && matrix[1][1] == 0;
  if (source == Rect{} || upright == transposed) return kNowhere;

  int left = source.x;
  int top = source.y;
  int right = source.x + source.width;
  int bottom = source.y + source.height;
  gst_video_meta_transform_matrix_point(&transform, &left, &top);
  gst_video_meta_transform_matrix_point(&transform, &right, &bottom);
  const Rect area{std::min(left, right), std::min(top, bottom), std::abs(right - left),
                  std::abs(bottom - top)};
  // Some elements map the indices of pixels and not their edges, which is up to one pixel off.
  const Rect target = rect(transform.out_rectangle);
  const bool fills_target =
      std::max({std::abs(area.x - target.x), std::abs(area.y - target.y),
                std::abs(area.width - target.width), std::abs(area.height - target.height)}) <= 1;
  return {source, {transposed, right < left, bottom < top}, fills_target ? target : area};
}
#endif

}  // namespace

std::optional<Rect> Change::place_of(std::optional<Rect> part) const {
  if (!placement || !size) return part;
  const Rect place =
      intersection(placement->forward_part(part.value_or(placement->source)), whole(*size));
  return !part && place == whole(*size) ? std::nullopt : std::optional(place);
}

std::optional<Change> change_of(GQuark type, gpointer data) {
  if (GST_META_TRANSFORM_IS_COPY(type)) return Change{};
  if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
    const auto* scale = static_cast<const GstVideoMetaTransform*>(data);
    Change change = resized(scale->in_info, scale->out_info);
    change.rearranges = may_add_borders(*scale->in_info, *scale->out_info);
    if (change.rearranges) change.placement = kNowhere;
    return change;
  }
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(type)) {
    const auto* matrix = static_cast<const GstVideoMetaTransformMatrix*>(data);
    const GstVideoInfo* from = matrix->in_info;
    const GstVideoInfo* to = matrix->out_info;
    Change change = resized(from, to);
    change.placement = placement_of(*matrix);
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

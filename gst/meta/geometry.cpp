#include "gst/meta/geometry.hpp"

#include "gst/meta/results.hpp"

namespace cudafilters {
namespace {

/// Says whether the meta arrived: some report success for a transform that they do not know.
bool transform(GstMeta* meta, GstBuffer* from, GstBuffer* to, GQuark type, gpointer data) {
  const guint before = gst_buffer_get_n_meta(to, meta->info->api);
  meta->info->transform_func(to, meta, from, type, data);
  return gst_buffer_get_n_meta(to, meta->info->api) > before;
}

/// The scale transform knows nothing of crops, rotations and borders before the picture.
bool scale(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
  const Size area = geometry.placement.area.size();
  if (geometry.placement != Placement::stretching(geometry.from_size(), area)) return false;
  GstVideoInfo input = geometry.from;
  GstVideoInfo output = geometry.to;
  output.width = area.width;
  output.height = area.height;
  // A picture that keeps its shape is known to have no borders.
  gst_util_fraction_multiply(input.par_n, input.par_d, input.width * area.height,
                             input.height * area.width, &output.par_n, &output.par_d);
  GstVideoMetaTransform sizes{&input, &output};
  return transform(meta, from, to, gst_video_meta_transform_scale_get_quark(), &sizes);
}

}  // namespace

Geometry Geometry::unchanged(const GstVideoInfo& from, const GstVideoInfo& to) {
  const Size size{to.width, to.height};
  return {from, to, Placement::stretching(size, size)};
}

bool Geometry::moves_pixels() const {
  return from_size() != to_size() || placement != Placement::stretching(from_size(), to_size());
}

void copy_meta(GstMeta* meta, GstBuffer* from, GstBuffer* to) {
  GstMetaTransformCopy all{.region = FALSE, .offset = 0, .size = static_cast<gsize>(-1)};
  meta->info->transform_func(to, meta, from, g_quark_from_static_string("gst-copy"), &all);
}

bool move_meta(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Geometry& geometry) {
#if GST_CHECK_VERSION(1, 28, 0)
  const auto& [source, orientation, area] = geometry.placement;
  const Placement at_origin{whole(source.size()), orientation, whole(area.size())};
  const Point origin = at_origin.forward(Point{0, 0});
  const Point horizontal = at_origin.forward(Point{1, 0});
  const Point vertical = at_origin.forward(Point{0, 1});
  const auto entry = [](double value) { return static_cast<float>(value); };
  GstVideoMetaTransformMatrix matrix{
      &geometry.from,
      {source.x, source.y, source.width, source.height},
      &geometry.to,
      {area.x, area.y, area.width, area.height},
      {{entry(horizontal.x - origin.x), entry(vertical.x - origin.x), entry(origin.x)},
       {entry(horizontal.y - origin.y), entry(vertical.y - origin.y), entry(origin.y)},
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

}  // namespace cudafilters

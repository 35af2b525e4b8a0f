// The table of formats and the colour value, against GStreamer's own descriptions.
#include <gst/video/video.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "core/color/color_space.hpp"
#include "tests/unit/suites.hpp"

namespace cudafilters::test {
namespace {

using enum Component;

/// GStreamer lists Y, U, V or R, G, B, and then alpha.
guint index_of(Component component) {
  return component == Alpha ? GST_VIDEO_COMP_A : static_cast<guint>(component) % 3;
}

TEST(every_row_is_what_gstreamer_describes) {
  for (const Format& format : all_formats()) {
    const std::string name(format.name);
    const GstVideoFormatInfo& info =
        *gst_video_format_get_info(gst_video_format_from_string(name.c_str()));
    if (info.format == GST_VIDEO_FORMAT_UNKNOWN) continue;
    expect(format.unpacked().components().size() == info.n_components &&
               std::cmp_equal(format.plane_count, info.n_planes) &&
               (format.model == ColorModel::Rgb) == GST_VIDEO_FORMAT_INFO_IS_RGB(&info) &&
               (format.model == ColorModel::Yuv) == GST_VIDEO_FORMAT_INFO_IS_YUV(&info),
           name);
    for (const ComponentFormat& part : format.components()) {
      const guint i = index_of(part.component);
      // GStreamer gives the offset of V in P010 and P016 in samples, not in bytes.
      const auto offset = round_up<guint>(info.poffset[i], part.sample.bytes());
      expect(std::cmp_equal(part.plane, info.plane[i]) && std::cmp_equal(part.offset, offset) &&
                 part.step == info.pixel_stride[i] &&
                 std::cmp_equal(part.sample.depth, info.depth[i]) &&
                 std::cmp_equal(part.sample.shift, info.shift[i]) &&
                 part.subsampling == Subsampling{1 << info.w_sub[i], 1 << info.h_sub[i]},
             name);
    }
  }
}

TEST(bytes_that_no_component_has_are_an_unused_channel) {
  const PlaneFormat plane = format_named("BGRx").planes[0];
  expect(plane.channels == 4 && plane.components == std::array{B, G, R, Unused});
}

TEST(a_packing_that_kernels_would_misread_is_refused) {
  const auto is_refused = [](std::initializer_list<ComponentFormat> components) {
    try {
      return Format("", components).plane_count == 0;
    } catch (const std::logic_error& /*refusal*/) {
      return true;
    }
  };
  constexpr SampleType k8 = kUint8Sample;
  expect(is_refused({{Y, 0, 0, 2, k8}, {U, 0, 1, 4, k8, {2, 1}}, {V, 0, 3, 4, k8, {2, 1}}}),
         "YUY2");
  expect(is_refused({{Y, 0, 2, 4, k8}, {U, 0, 1, 4, k8}, {V, 0, 0, 4, k8}}), "VUYx");
  expect(
      is_refused(
          {{R, 0, 0, 6, kUint16Sample}, {G, 0, 2, 6, kUint16Sample}, {B, 0, 4, 6, kUint16Sample}}),
      "RGB48");
  expect(!is_refused({{Y, 0, 0, 1, k8}, {U, 1, 0, 2, k8}, {V, 1, 1, 2, k8}}), "NV24");
}

TEST(luma_weights_are_gstreamers) {
  for (const GstVideoColorMatrix matrix :
       {GST_VIDEO_COLOR_MATRIX_FCC, GST_VIDEO_COLOR_MATRIX_BT709, GST_VIDEO_COLOR_MATRIX_BT601,
        GST_VIDEO_COLOR_MATRIX_SMPTE240M, GST_VIDEO_COLOR_MATRIX_BT2020}) {
    LumaWeights theirs{};
    gst_video_color_matrix_get_Kr_Kb(matrix, &theirs.red, &theirs.blue);
    const LumaWeights ours =
        luma_weights(static_cast<Matrix>(gst_video_color_matrix_to_iso(matrix)));
    expect(ours.red == theirs.red && ours.blue == theirs.blue, std::to_string(matrix));
  }
}

}  // namespace

void add_format_tests(TCase* tests) {
  tcase_add_test(tests, every_row_is_what_gstreamer_describes);
  tcase_add_test(tests, bytes_that_no_component_has_are_an_unused_channel);
  tcase_add_test(tests, a_packing_that_kernels_would_misread_is_refused);
  tcase_add_test(tests, luma_weights_are_gstreamers);
}

}  // namespace cudafilters::test

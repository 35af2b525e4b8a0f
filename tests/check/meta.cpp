// Results as an application reads them, by the names and offsets in docs/metadata.md.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/image/image.hpp"
#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/results.hpp"
#include "tests/check/suites.hpp"
#include "tests/check/timing.hpp"

namespace cudafilters::test {
namespace {

constexpr int kWidth = 100;
constexpr int kHeight = 80;

/// A dot at (0, 0), and a rectangle of 30 by 20 at (30, 40).
BufferPtr two_regions() {
  BufferPtr frame = make_frame({"GRAY8", kWidth, kHeight}, 5);
  gst_buffer_memset(frame.get(), 0, 0, gsize{kWidth} * kHeight);
  gst_buffer_memset(frame.get(), 0, 255, 1);
  for (gsize y = 40; y < 60; ++y) gst_buffer_memset(frame.get(), y * kWidth + 30, 200, 30);
  return frame;
}

Output through(Fixture& fixture, BufferPtr frame) {
  fixture.set_input(Video{"GRAY8", kWidth, kHeight}.caps());
  fixture.push(std::move(frame));
  return std::move(fixture.take_outputs().at(0));
}

Output through(const std::string& element, BufferPtr frame,
               const std::string& caps = "video/x-raw") {
  Fixture fixture(element, caps);
  return through(fixture, std::move(frame));
}

TEST(the_region_table_has_its_documented_layout) {
  const Output output = through(on_backend("cudalabel"), two_regions());
  const GstStructure* regions = meta_of(output, "CudaFiltersRegions");
  expect(
      has_fields(regions, "count=(uint)2,truncated=false,width=100,height=80,row-size=(uint)56"));

  gsize size = 0;
  const auto* table = static_cast<const guint8*>(g_bytes_get_data(
      static_cast<GBytes*>(g_value_get_boxed(gst_structure_get_value(regions, "table"))), &size));
  expect(size == 112 && GST_READ_UINT32_LE(table + 48) == 1);
  const auto whole = [&](int offset) { return GST_READ_UINT32_LE(table + 56 + offset); };
  const auto real = [&](int offset) { return GST_READ_DOUBLE_LE(table + 56 + offset); };
  expect(std::array{whole(0), whole(4), whole(8), whole(12), whole(16), whole(20), whole(48)} ==
         std::array<guint32, 7>{2, 30, 40, 30, 20, 600, 0});
  expect(std::array{real(24), real(32), real(40)} == std::array{44.5, 49.5, 200.0});
}

TEST(the_label_plane_numbers_every_pixel) {
  const Output output = through(on_backend("cudalabel attach-plane=true"), two_regions());
  const GstStructure* plane = plane_of(output, "labels");
  expect(has_fields(plane, "type=uint32,width=100,height=80,channels=1,stride=400"));

  std::vector<guint32> expected(gsize{kWidth} * kHeight);
  expected[0] = 1;
  for (gsize y = 40; y < 60; ++y) std::fill_n(&expected[y * kWidth + 30], 30, 2);
  expect(values_of<guint32>(plane) == expected);
}

TEST(limits_keep_the_count_and_the_largest_box) {
  Fixture fixture(on_backend("cudalabel max-regions=1 max-boxes=1"));
  const Output output = through(fixture, two_regions());
  expect(has_fields(meta_of(output, "CudaFiltersRegions"), "count=(uint)2,truncated=true"));
  expect(gst_buffer_get_n_meta(output.buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) ==
         1);
  const auto* box = gst_buffer_get_video_region_of_interest_meta_id(output.buffer.get(), 2);
  expect(box != nullptr && box->x == 30 && box->y == 40 && box->w == 30 && box->h == 20);

  fixture.push(two_regions());
  expect(pop_complaint(fixture.bus(), GST_MESSAGE_WARNING).has_value());
  expect(!pop_complaint(fixture.bus(), GST_MESSAGE_WARNING).has_value());
}

TEST(the_message_has_the_count_and_the_times) {
  Fixture fixture(on_backend("cudalabel post-messages=true"));
  through(fixture, two_regions());
  expect(pop_result(fixture.bus(), "cudalabel") != nullptr);
  GstSegment segment = time_segment(kFrameTime, GST_CLOCK_TIME_NONE, 3 * GST_SECOND);
  segment.time = GST_SECOND;
  send_segment(fixture, segment);
  fixture.push(two_regions());
  expect(has_fields(
      pop_result(fixture.bus(), "cudalabel").get(),
      "count=(uint)2,truncated=false,timestamp=(guint64)200000000,duration=(guint64)40000000,"
      "stream-time=(guint64)1160000000,running-time=(guint64)3160000000"));
}

TEST(results_last_only_while_the_geometry_does) {
  const auto results_after = [](const std::string& element, const char* caps) {
    Output labelled = through(on_backend("cudalabel attach-plane=true"), two_regions());
    const Output output = through(element, std::move(labelled.buffer), caps);
    return std::array{meta_of(output, "CudaFiltersRegions") != nullptr,
                      meta_of(output, "CudaFiltersPlanes") != nullptr};
  };
  constexpr std::array kKept{true, true};
  constexpr std::array kDropped{false, false};
  expect(results_after(on_backend("cudagauss"), "video/x-raw") == kKept);
  expect(results_after("videoconvert", "video/x-raw,format=RGB") == kKept);
  expect(results_after(on_backend("cudaresize"), "video/x-raw,width=50,height=40") == kDropped);
  expect(results_after("videoscale", "video/x-raw,width=50,height=40") == kDropped);
  expect(results_after("videoflip video-direction=horiz", "video/x-raw") == kDropped);
  expect(results_after("videocrop left=10", "video/x-raw") == kDropped);
}

TEST(boxes_follow_the_picture_between_borders) {
  Output labelled = through(on_backend("cudalabel"), two_regions());
  const Output output = through(on_backend("cudaresize"), std::move(labelled.buffer),
                                "video/x-raw,width=50,height=100,pixel-aspect-ratio=1/1");
  const auto* box = gst_buffer_get_video_region_of_interest_meta_id(output.buffer.get(), 2);
  expect(box != nullptr && box->x == 15 && box->y == 50 && box->w == 15 && box->h == 10);
}

TEST(a_second_labeller_replaces_the_results) {
  Output labelled = through(on_backend("cudalabel attach-plane=true"), two_regions());
  const Output output = through(on_backend("cudalabel threshold=255"), std::move(labelled.buffer));
  expect(has_fields(meta_of(output, "CudaFiltersRegions"), "count=(uint)1"));
  expect(plane_of(output, "labels") == nullptr);
  expect(gst_buffer_get_n_meta(output.buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) ==
         1);
}

/// The plane "gauss" of frame 0 of `video`.
std::vector<float> gauss_plane(const std::string& properties, const Video& video, int channels) {
  Fixture fixture(on_backend("cudagauss attach-plane=true " + properties));
  fixture.set_input(video.caps());
  fixture.push(make_frame(video, 0));
  const Output output = std::move(fixture.take_outputs().at(0));
  const GstStructure* plane = plane_of(output, "gauss");
  expect(has_fields(plane, concat("type=float32,width=", video.width, ",height=", video.height,
                                  ",channels=", channels, ",stride=", 4 * channels * video.width)));
  return values_of<float>(plane);
}

// At sigma 0 the derivative is the central difference, whatever the gain.
TEST(the_gauss_plane_has_the_signed_derivative_of_luma_or_rgb) {
  for (Video video : every_format_in(75, 37)) {
    const GstVideoInfo info = video.info();
    const int channels = GST_VIDEO_INFO_IS_RGB(&info) ? 3 : 1;
    const Samples input = samples_of(make_frame(video, 0).get(), info);
    for (const char* interlacing : {"progressive", "interleaved"}) {
      video.interlacing = interlacing;
      const std::vector<float> values = gauss_plane("sigma=0 order-x=1 gain=9", video, channels);
      for (int i = 0; i < std::ssize(values); ++i) {
        const int x = i / channels % 75;
        const int row = i % channels * 75 * 37 + i / channels - x;
        const double slope =
            (input[row + std::min(x + 1, 74)] - input[row + std::max(x - 1, 0)]) / 2.0;
        if (std::abs(values[i] - slope) > 0.02) expect(false, video.caps());
      }
    }
  }
}

TEST(the_gauss_plane_has_the_unrounded_blur) {
  const Video video{"GRAY8", 300, 4};
  const Samples input = samples_of(make_frame(video, 0).get(), video.info());
  for (const auto& [sigma, sharpen] : {std::pair{1.5, 0.0}, {20, 0}, {3, 2}}) {
    const auto values =
        gauss_plane(concat("sigma-y=0 sigma-x=", sigma, " sharpen=", sharpen), video, 1);
    for (int x = 0; x < video.width; ++x) {
      double blurred = 0;
      for (int i = -150; i <= 150; ++i) {
        blurred +=
            input[std::clamp(x + i, 0, video.width - 1)] * std::exp(-0.5 * i * i / (sigma * sigma));
      }
      blurred /= sigma * std::sqrt(2 * G_PI);
      const double expected = sharpen > 0 ? input[x] + sharpen * (input[x] - blurred) : blurred;
      expect(std::abs(values[x] - expected) < 0.02, concat("sigma ", sigma, " at ", x));
    }
  }
}

TEST(metas_about_memory_stay_behind) {
  BufferPtr frame = two_regions();
  gst_buffer_add_parent_buffer_meta(frame.get(), two_regions().get());
  const Output output = through(on_backend("cudagauss"), std::move(frame));
  expect(gst_buffer_get_parent_buffer_meta(output.buffer.get()) == nullptr);
}

}  // namespace

void add_meta_tests(TCase* tests) {
  tcase_add_test(tests, the_region_table_has_its_documented_layout);
  tcase_add_test(tests, the_label_plane_numbers_every_pixel);
  tcase_add_test(tests, limits_keep_the_count_and_the_largest_box);
  tcase_add_test(tests, the_message_has_the_count_and_the_times);
  tcase_add_test(tests, results_last_only_while_the_geometry_does);
  tcase_add_test(tests, boxes_follow_the_picture_between_borders);
  tcase_add_test(tests, a_second_labeller_replaces_the_results);
  tcase_add_test(tests, the_gauss_plane_has_the_signed_derivative_of_luma_or_rgb);
  tcase_add_test(tests, the_gauss_plane_has_the_unrounded_blur);
  tcase_add_test(tests, metas_about_memory_stay_behind);
}

}  // namespace cudafilters::test

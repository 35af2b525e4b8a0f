// cudadct's plane and message, against the transform's definition.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/results.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr int kStep = 7;

std::string flat_table() {
  std::string table = concat(" table=<", kStep);
  for (int i = 1; i < 64; ++i) table += concat(",", kStep);
  return table + ">";
}

/// The first components are Y, or R, G and B.
std::vector<double> luma_of(const Samples& samples, const GstVideoInfo& info) {
  const std::size_t count = static_cast<std::size_t>(info.width) * info.height;
  std::vector<double> luma(count);
  for (std::size_t i = 0; i < count; ++i) {
    luma[i] =
        GST_VIDEO_INFO_IS_RGB(&info)
            ? (77 * samples[i] + 150 * samples[count + i] + 29 * samples[2 * count + i] + 128) >> 8
            : samples[i];
  }
  return luma;
}

double cosine(int frequency, int position) {
  return std::cos((2 * position + 1) * frequency * std::numbers::pi / 16) /
         std::sqrt(frequency == 0 ? 8 : 4);
}

/// In steps and unrounded. Rows of one field lie `fields` apart.
double coefficient(const std::vector<double>& luma, const GstVideoInfo& info, int fields, int x,
                   int y) {
  const double middle = 1 << (GST_VIDEO_INFO_COMP_DEPTH(&info, 0) - 1);
  const int field = y % fields;
  const int row = y / fields;
  const int last_row = (info.height - 1 - field) / fields;
  double sum = 0;
  for (int j = 0; j < 8; ++j) {
    for (int i = 0; i < 8; ++i) {
      const int at = (std::min(row / 8 * 8 + j, last_row) * fields + field) * info.width +
                     std::min(x / 8 * 8 + i, info.width - 1);
      sum += (luma[at] - middle) * cosine(x % 8, i) * cosine(row % 8, j);
    }
  }
  return sum / (kStep * middle / 128);
}

TEST(the_plane_holds_the_quantised_luma_coefficients) {
  std::vector<Video> videos = every_format_in(75, 37);
  videos.push_back({"NV12", 75, 37, "interleaved"});
  for (const Video& video : videos) {
    Fixture fixture(on_backend("cudadct attach-plane=true" + flat_table()));
    fixture.set_input(video.caps());
    fixture.push(make_frame(video, 0));
    const Output output = std::move(fixture.take_outputs().at(0));
    const int fields = video.interlacing == "progressive" ? 1 : 2;
    const int height = fields == 1 ? 40 : 48;
    expect(has_fields(plane_of(output, "dct"), concat("type=int16,width=80,height=", height)));

    const Cells<gint16> steps(plane_of(output, "dct"));
    const auto luma = luma_of(samples_of(make_frame(video, 0).get(), video.info()), video.info());
    double worst = 0;
    for (int i = 0; i < 80 * height; ++i) {
      worst = std::max(worst, std::abs(steps.at(i % 80, i / 80) -
                                       coefficient(luma, output.info, fields, i % 80, i / 80)));
    }
    expect(worst <= 0.5001, video.caps());
  }
}

TEST(the_message_has_the_psnr_and_the_share_of_zeros) {
  for (const char* mode : {"quantize", "denoise"}) {
    for (const Video& video : every_format_in(75, 37)) {
      Fixture fixture(on_backend(
          concat("cudadct quality=20 attach-plane=true post-messages=true mode=", mode)));
      fixture.set_input(video.caps());
      fixture.push(make_frame(video, 0));
      const Output output = std::move(fixture.take_outputs().at(0));
      const auto before = luma_of(samples_of(make_frame(video, 0).get(), output.info), output.info);
      const auto after = luma_of(output.samples(), output.info);
      double error = 0;
      for (std::size_t i = 0; i < before.size(); ++i) error += std::pow(before[i] - after[i], 2);
      const double peak = (1 << GST_VIDEO_INFO_COMP_DEPTH(&output.info, 0)) - 1;
      const auto zeros = std::ranges::count(values_of<gint16>(plane_of(output, "dct")), 0);

      double psnr = 0;
      double share = 0;
      gst_structure_get(pop_result(fixture.bus(), "cudadct").get(), "psnr", G_TYPE_DOUBLE, &psnr,
                        "zero-fraction", G_TYPE_DOUBLE, &share, nullptr);
      expect(std::abs(psnr - 10 * std::log10(peak * peak * 75 * 37 / error)) < 1e-9, video.caps());
      expect(zeros > 0 && share == static_cast<double>(zeros) / (80 * 40), video.caps());
    }
  }
}

TEST(results_come_only_when_asked_for) {
  Fixture fixture(on_backend("cudadct mode=denoise sigma=0"));
  fixture.set_input(Video().caps());
  fixture.push(make_frame({}, 0));
  expect(!pop_result(fixture.bus(), "cudadct"));
  g_object_set(fixture.element(), "post-messages", TRUE, nullptr);
  fixture.push(make_frame({}, 1));
  expect(has_fields(pop_result(fixture.bus(), "cudadct").get(), "psnr=(double)inf"));
  for (const Output& output : fixture.take_outputs()) expect(plane_of(output, "dct") == nullptr);
}

}  // namespace

void add_dct_tests(TCase* tests) {
  tcase_add_test(tests, the_plane_holds_the_quantised_luma_coefficients);
  tcase_add_test(tests, the_message_has_the_psnr_and_the_share_of_zeros);
  tcase_add_test(tests, results_come_only_when_asked_for);
}

}  // namespace cudafilters::test

// The caps that cudaresize picks, which for sizes are those that videoscale picks.
#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

std::string negotiated(const std::string& element, const std::string& input,
                       const std::string& output) {
  const Fixture fixture(element, "video/x-raw" + output);
  fixture.set_input("video/x-raw,format=I420,framerate=25/1" + input);
  const CapsPtr caps(gst_pad_get_current_caps(fixture.harness()->sinkpad));
  expect(caps != nullptr, element + input + output);
  GstVideoInfo info{};
  gst_video_info_from_caps(&info, caps.get());
  return concat(info.width, "x", info.height, " of ", info.par_n, ":", info.par_d);
}

TEST(sizes_are_those_of_videoscale) {
  for (const char* input :
       {",width=1920,height=1080", ",width=641,height=479,pixel-aspect-ratio=1/1",
        ",width=720,height=576,pixel-aspect-ratio=64/45"}) {
    for (const char* size :
         {"", ",width=640", ",height=360", ",width=300,height=300", ",width=[16,320]",
          ",height=[2000,4000]", ",width=[16,320],height=[16,320]"}) {
      for (const char* pixels : {"", ",pixel-aspect-ratio=1/1"}) {
        const std::string ours = negotiated(on_backend("cudaresize"), input, concat(size, pixels));
        const std::string stock = negotiated("videoscale", input, concat(size, pixels));
        expect(ours == stock, concat(input, " to ", size, pixels, ": ", ours, ", not ", stock));
      }
    }
  }
}

// Not against videoscale, which in GStreamer 1.28 distorts the picture here.
TEST(wide_pixels_keep_the_shape_of_the_picture) {
  const auto from_hd = [](const char* size) {
    return negotiated(on_backend("cudaresize"), ",width=1920,height=1080",
                      concat(size, ",pixel-aspect-ratio=4/3"));
  };
  expect(from_hd("") == "1440x1080 of 4:3");
  expect(from_hd(",height=360") == "480x360 of 4:3");
  expect(from_hd(",width=[16,320]") == "320x240 of 4:3");
}

TEST(sizes_follow_the_crop_the_turn_and_the_fit) {
  const auto from_wide_pixels = [](const std::string& properties, const char* output) {
    return negotiated(on_backend("cudaresize " + properties),
                      ",width=720,height=576,pixel-aspect-ratio=64/45", output);
  };
  expect(from_wide_pixels("crop=<0,0,90,64>", "") == "90x64 of 64:45");
  expect(from_wide_pixels("video-direction=90r", "") == "576x720 of 45:64");
  for (const char* fit : {"fit=letterbox", "fit=crop", "fit=stretch"}) {
    expect(from_wide_pixels(fit, "") == "1024x576 of 1:1", fit);
    expect(from_wide_pixels(fit, ",width=640") == "640x360 of 1:1", fit);
    expect(from_wide_pixels(fit, ",width=64,height=64") == "64x64 of 1:1", fit);
  }
}

TEST(the_format_that_loses_least_is_picked) {
  const auto picks = [](const std::string& input, const std::string& offered, const char* fields) {
    const Fixture fixture(on_backend("cudaresize"), offered);
    fixture.set_input("video/x-raw,width=64,height=48,format=" + input);
    expect(fixture.output_has(fields), input + " to " + offered);
  };
  picks("NV12", "video/x-raw,format=RGB;video/x-raw,format=NV12", "format=NV12");
  picks("NV12", "video/x-raw,format={GRAY8,RGBA,BGR}", "format=BGR");
  picks("BGRA", "video/x-raw,format={RGB,RGBA}", "format=RGBA");
  picks("GRAY16_LE", "video/x-raw,format={RGB,GRAY8}", "format=GRAY8");
  // Neither the transfer function nor the primaries are converted.
  picks("P010_10LE,colorimetry=bt2100-pq", "video/x-raw,format=RGB", "colorimetry=1:1:14:7");
}

TEST(no_conversion_leads_to_yuv) {
  const Fixture fixture(on_backend("cudaresize"), "video/x-raw,format=NV12");
  const CapsPtr possible(gst_pad_peer_query_caps(fixture.harness()->srcpad, nullptr));
  const CapsPtr same(gst_caps_from_string("video/x-raw(ANY),format=NV12"));
  expect(gst_caps_is_empty(possible.get()) == FALSE &&
         gst_caps_is_subset(possible.get(), same.get()) != FALSE);
}

}  // namespace

void add_fixation_tests(TCase* tests) {
  tcase_add_test(tests, sizes_are_those_of_videoscale);
  tcase_add_test(tests, wide_pixels_keep_the_shape_of_the_picture);
  tcase_add_test(tests, sizes_follow_the_crop_the_turn_and_the_fit);
  tcase_add_test(tests, the_format_that_loses_least_is_picked);
  tcase_add_test(tests, no_conversion_leads_to_yuv);
}

}  // namespace cudafilters::test

// cudaresize picks the output size that videoscale picks.
#include "core/error.hpp"
#include "tests/check/rig.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

std::string negotiated(const std::string& element, const std::string& input,
                       const std::string& output) {
  const Rig rig(element, "video/x-raw" + output);
  rig.set_input("video/x-raw,format=I420,framerate=25/1" + input);
  const CapsPtr caps(gst_pad_get_current_caps(rig.harness()->sinkpad));
  expect(caps != nullptr, element + input + output);
  GstVideoInfo info{};
  gst_video_info_from_caps(&info, caps.get());
  return concat(info.width, "x", info.height, " of ", info.par_n, ":", info.par_d);
}

GST_START_TEST(sizes_are_those_of_videoscale) {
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
GST_END_TEST

// Not against videoscale, which in GStreamer 1.28 distorts the picture here.
GST_START_TEST(wide_pixels_keep_the_shape_of_the_picture) {
  const auto from_hd = [](const char* size) {
    return negotiated(on_backend("cudaresize"), ",width=1920,height=1080",
                      concat(size, ",pixel-aspect-ratio=4/3"));
  };
  expect(from_hd("") == "1440x1080 of 4:3");
  expect(from_hd(",height=360") == "480x360 of 4:3");
  expect(from_hd(",width=[16,320]") == "320x240 of 4:3");
}
GST_END_TEST

}  // namespace

void add_fixation_tests(TCase* tests) {
  tcase_add_test(tests, sizes_are_those_of_videoscale);
  tcase_add_test(tests, wide_pixels_keep_the_shape_of_the_picture);
}

}  // namespace cudafilters::test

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

TEST(free_sides_are_rounded_to_a_multiple) {
  const auto from_hd = [](const char* properties, const char* output) {
    return negotiated(on_backend(concat("cudaresize ", properties)), ",width=1920,height=1080",
                      output);
  };
  expect(from_hd("size-multiple=2", ",width=500") == "500x1080 of 96:25");
  expect(from_hd("size-multiple=2", ",width=500,pixel-aspect-ratio=1/1") == "500x282 of 1:1");
  expect(from_hd("size-multiple=2", ",width=501,height=77").starts_with("501x77"));
  // As FFmpeg's scale=300:-2 does.
  expect(from_hd("size-multiple=2 fit=stretch", ",width=300") == "300x168 of 1:1");
  expect(from_hd("size-multiple=16 fit=stretch", ",width=[1,1000],height=[1,360]") ==
         "640x352 of 1:1");
  expect(from_hd("size-multiple=32 fit=letterbox", ",width=640") == "640x384 of 1:1");
  expect(from_hd("size-multiple=32 fit=crop", ",width=640") == "640x352 of 1:1");
  expect(from_hd("size-multiple=16 fit=stretch", "") == "1920x1088 of 1:1");
}

void expect_choice(const std::string& input, const std::string& offered,
                   const std::string& fields) {
  const Fixture fixture(on_backend("cudaresize"), offered);
  fixture.set_input("video/x-raw,width=64,height=48,format=" + input);
  expect(fixture.output_has(fields), input + " to " + offered);
}

TEST(the_format_that_loses_least_is_picked) {
  const auto picks = [](const char* input, const char* formats, const char* best) {
    expect_choice(input, concat("video/x-raw,format={", formats, "}"), concat("format=", best));
  };
  expect_choice("NV12", "video/x-raw,format=RGB;video/x-raw,format=NV12", "format=NV12");
  picks("NV12", "GRAY8,RGBA,BGR", "BGR");
  picks("NV12", "RGB,Y444,I420_10LE,I420", "I420");
  picks("BGRA", "RGB,RGB10A2_LE,RGBA", "RGBA");
  picks("GRAY16_LE", "RGB,GRAY8", "GRAY8");
  picks("P010_10LE", "NV12,Y444_10LE,I420_12LE,I420_10LE", "I420_10LE");
  picks("GRAY16_LE", "GRAY8,Y444_10LE", "Y444_10LE");
  picks("YUY2", "I420,Y444,Y42B", "Y42B");
  picks("RGB", "I420,Y444", "Y444");
  picks("A444_10LE", "Y444_10LE,A420,AYUV", "AYUV");
}

TEST(a_source_that_can_make_anything_makes_8_bits) {
  for (const char* before : {"", "video/x-raw,width=64 ! queue ! "}) {
    const Pipeline pipeline(
        concat("videotestsrc ! ", before, on_backend("cudagauss"), " ! ", on_backend("cudalabel")));
    pipeline.set_state(GST_STATE_PLAYING);
    const std::optional<Output> output = pipeline.pull();
    expect(output && output->info.finfo->bits == 8, before);
  }
}

TEST(what_downstream_leaves_free_is_kept) {
  expect_choice("NV12,colorimetry=1:3:5:1,chroma-site=cosited", "video/x-raw,format=I420_10LE",
                "colorimetry=1:3:5:1,chroma-site=cosited");
  expect_choice("P010_10LE,colorimetry=bt2100-pq,chroma-site=mpeg2", "video/x-raw,chroma-site=jpeg",
                "colorimetry=bt2100-pq");
  expect_choice("I420,colorimetry=bt601,chroma-site=mpeg2", "video/x-raw,colorimetry=bt709",
                "chroma-site=mpeg2");
  expect_choice("NV12,colorimetry=bt2020", "video/x-raw,format=RGB", "colorimetry=1:1:11:7");
  expect_choice("RGB", "video/x-raw,format=NV12", "colorimetry=bt601,chroma-site=jpeg");
  expect_choice("RGB", "video/x-raw,format=NV12,height=720", "colorimetry=bt709,chroma-site=mpeg2");
  expect_choice("GBR_10LE,colorimetry=1:1:14:7", "video/x-raw,format=P010_10LE",
                "colorimetry=bt2100-pq");
}

TEST(hdr_and_its_fields_stay_or_go_together) {
  const std::string fields = "content-light-level=(string)1000:400";
  const std::string input = "P010_10LE,colorimetry=bt2100-pq," + fields;
  const auto has_fields = [&](const char* offered, const char* expected) {
    const Fixture fixture(on_backend("cudaresize"), concat("video/x-raw,", offered));
    fixture.set_input("video/x-raw,width=64,height=48,format=" + input);
    expect(fixture.output_has(expected), offered);
    return fixture.output_has(fields);
  };
  expect(has_fields("format=I420_10LE", "colorimetry=bt2100-pq"));
  expect(has_fields("format=NV12,colorimetry=bt2100-pq", "format=NV12"));
  expect(!has_fields("format=NV12", "colorimetry=bt709"));
  expect(!has_fields("colorimetry=bt709", "format=P010_10LE"));
  expect(!has_fields("colorimetry=bt2100-hlg", "format=P010_10LE"));
  expect(!has_fields("colorimetry=sRGB", "format=GBR_10LE"));
}

}  // namespace

void add_fixation_tests(TCase* tests) {
  tcase_add_test(tests, sizes_are_those_of_videoscale);
  tcase_add_test(tests, wide_pixels_keep_the_shape_of_the_picture);
  tcase_add_test(tests, sizes_follow_the_crop_the_turn_and_the_fit);
  tcase_add_test(tests, the_format_that_loses_least_is_picked);
  tcase_add_test(tests, free_sides_are_rounded_to_a_multiple);
  tcase_add_test(tests, a_source_that_can_make_anything_makes_8_bits);
  tcase_add_test(tests, what_downstream_leaves_free_is_kept);
  tcase_add_test(tests, hdr_and_its_fields_stay_or_go_together);
}

}  // namespace cudafilters::test

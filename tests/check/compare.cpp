// cudacompare in an application: messages, samples, planes, and what resets the reference.
#include <algorithm>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/results.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

Video gray() { return {"GRAY8", 40, 4}; }
constexpr int kPixels = 160;

/// The first `bright` bytes are `level`, and the rest 0.
BufferPtr two_levels(int bright, int level = 200, const Video& video = gray()) {
  BufferPtr frame = make_frame(video, 0);
  gst_buffer_memset(frame.get(), 0, 0, gst_buffer_get_size(frame.get()));
  gst_buffer_memset(frame.get(), 0, level, bright);
  return frame;
}

std::ptrdiff_t set_pixels(Fixture& fixture, BufferPtr frame) {
  fixture.push(std::move(frame));
  return std::ranges::count(fixture.take_shots().at(0).samples, 255);
}

void set_sample(const Fixture& fixture, const BufferPtr& buffer, const std::string& caps) {
  const CapsPtr parsed(caps.empty() ? nullptr : gst_caps_from_string(caps.c_str()));
  const MiniObjectPtr<GstSample> sample(
      gst_sample_new(buffer.get(), parsed.get(), nullptr, nullptr));
  g_object_set(fixture.element(), "reference-sample", sample.get(), nullptr);
}

TEST(the_message_has_the_count_and_the_level) {
  const Fixture fixture(on_backend("cudacompare reference=otsu post-messages=true"));
  fixture.set_input(gray().caps());
  fixture.push(two_levels(40));
  expect(has_fields(pop_result(fixture.bus(), "cudacompare").get(),
                    "count=(uint)40,fraction=0.25,level=1,timestamp=(guint64)0"));
  fixture.push(two_levels(kPixels));
  expect(has_fields(pop_result(fixture.bus(), "cudacompare").get(),
                    "count=(uint)160,fraction=1.0,level=128"));
  g_object_set(fixture.element(), "post-messages", FALSE, nullptr);
  fixture.push(two_levels(40));
  expect(!pop_result(fixture.bus(), "cudacompare"));
}

TEST(the_count_is_that_of_the_mask_at_any_size) {
  for (const Video& video : every_format_and_size()) {
    for (const char* settings : {"op=less", "reference=hsv hsv-range=<0,360,0,1,0,0.5>"}) {
      Fixture fixture(on_backend(concat("cudacompare post-messages=true ", settings)));
      fixture.set_input(video.caps());
      const std::ptrdiff_t count = set_pixels(fixture, make_frame(video, 0));
      expect(
          has_fields(pop_result(fixture.bus(), "cudacompare").get(), concat("count=(uint)", count)),
          video.caps());
    }
  }
}

TEST(the_message_counts_the_joined_mask) {
  const Fixture fixture(on_backend("cudacompare combine=and post-messages=true"));
  fixture.set_input(gray().caps());
  BufferPtr frame = two_levels(50);
  std::vector<guint8> earlier(kPixels, 1);
  std::fill_n(earlier.begin(), 20, 0);
  attach_values(frame.get(), "mask", "type=uint8,channels=1", {gray().width, gray().height},
                std::as_bytes(std::span(earlier)));
  fixture.push(std::move(frame));
  expect(has_fields(pop_result(fixture.bus(), "cudacompare").get(), "count=(uint)30,level=128"));
}

TEST(a_flush_new_caps_or_a_new_mode_restart_the_reference) {
  for (const char* reference : {"previous", "first", "average", "background"}) {
    Fixture fixture(on_backend(concat("cudacompare op=differs reference=", reference)));
    fixture.set_input(gray().caps());
    expect(set_pixels(fixture, two_levels(10)) == 0 && set_pixels(fixture, two_levels(15)) == 5,
           reference);

    fixture.send(gst_event_new_flush_start());
    fixture.send(gst_event_new_flush_stop(TRUE));
    fixture.set_input(gray().caps());
    expect(set_pixels(fixture, two_levels(30)) == 0 && set_pixels(fixture, two_levels(37)) == 7,
           reference);

    fixture.set_input(gray().caps() + ",framerate=10/1");
    expect(set_pixels(fixture, two_levels(60)) == 0 && set_pixels(fixture, two_levels(62)) == 2,
           reference);

    gst_util_set_object_arg(G_OBJECT(fixture.element()), "reference", "value");
    expect(set_pixels(fixture, two_levels(0)) == kPixels, reference);
    gst_util_set_object_arg(G_OBJECT(fixture.element()), "reference", reference);
    expect(set_pixels(fixture, two_levels(90)) == 0, reference);
  }
}

TEST(a_sample_may_be_replaced_while_playing) {
  Fixture fixture(on_backend("cudacompare op=differs reference=sample"));
  fixture.set_input(gray().caps());
  set_sample(fixture, two_levels(10), gray().caps());
  expect(set_pixels(fixture, two_levels(10)) == 0 && set_pixels(fixture, two_levels(25)) == 15);
  const Video rgb{"RGB", gray().width, gray().height};
  set_sample(fixture, two_levels(3 * 24, 200, rgb), rgb.caps());
  expect(set_pixels(fixture, two_levels(25)) == 1);

  g_autoptr(GstSample) kept = nullptr;
  g_object_get(fixture.element(), "reference-sample", &kept, nullptr);
  expect(gst_buffer_get_size(gst_sample_get_buffer(kept)) == rgb.info().size);
}

TEST(a_frame_equals_itself_as_a_sample_in_every_format) {
  for (const Video& video : every_format_in(75, 37)) {
    Fixture fixture(on_backend("cudacompare op=differs reference=sample"));
    fixture.set_input(video.caps());
    set_sample(fixture, make_padded_frame(video, 0, {2, 6}), video.caps());
    expect(set_pixels(fixture, make_frame(video, 0)) == 0, video.caps());
    expect(set_pixels(fixture, make_frame(video, 1)) > 0, video.caps());
  }
}

TEST(a_bad_sample_is_an_error) {
  const auto complains = [](const BufferPtr& buffer, const std::string& caps, const char* words) {
    const Fixture fixture(on_backend("cudacompare reference=sample"));
    fixture.set_input(gray().caps());
    set_sample(fixture, buffer, caps);
    expect(fixture.offer(two_levels(0)) == GST_FLOW_ERROR && fixture.reports(words), caps);
  };
  complains(nullptr, gray().caps(), "no raw picture");
  for (const char* caps : {"", "image/png,width=40,height=4", "audio/x-raw", "video/x-raw",
                           "video/x-raw,format=GRAY8,width=[1,40],height=4"}) {
    complains(two_levels(0), caps, "no raw picture");
  }
  complains(two_levels(0), Video{"GRAY8", 20, 8}.caps(), "is 20x8, and the video is 40x4");
  complains(two_levels(0), Video{"YUY2", 40, 4}.caps(), "160 bytes, too few");
}

TEST(passthrough_copies_nothing_and_attaches_the_mask) {
  Fixture fixture(on_backend("cudacompare output=passthrough"));
  fixture.set_input(gray().caps());
  const BufferPtr frame = two_levels(50);
  fixture.push(share(frame.get()));
  const Output output = std::move(fixture.take_outputs().at(0));
  expect(gst_buffer_peek_memory(output.buffer.get(), 0) == gst_buffer_peek_memory(frame.get(), 0));
  expect(has_fields(plane_of(output, "mask"), "type=uint8,width=40,height=4,channels=1,stride=40"));
  std::vector<guint8> expected(kPixels);
  std::fill_n(expected.begin(), 50, 255);
  expect(values_of<guint8>(plane_of(output, "mask")) == expected);
}

}  // namespace

void add_compare_tests(TCase* tests) {
  tcase_add_test(tests, the_message_has_the_count_and_the_level);
  tcase_add_test(tests, the_count_is_that_of_the_mask_at_any_size);
  tcase_add_test(tests, the_message_counts_the_joined_mask);
  tcase_add_test(tests, a_flush_new_caps_or_a_new_mode_restart_the_reference);
  tcase_add_test(tests, a_sample_may_be_replaced_while_playing);
  tcase_add_test(tests, a_frame_equals_itself_as_a_sample_in_every_format);
  tcase_add_test(tests, a_bad_sample_is_an_error);
  tcase_add_test(tests, passthrough_copies_nothing_and_attaches_the_mask);
}

}  // namespace cudafilters::test

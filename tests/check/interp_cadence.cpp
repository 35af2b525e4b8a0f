// cudainterp cadence=auto. The reference is the element itself, given the pictures without repeats.
#include <algorithm>
#include <functional>

#include "core/cadence/operator.hpp"
#include "core/util/error.hpp"
#include "tests/check/bench.hpp"
#include "tests/check/results.hpp"
#include "tests/check/suites.hpp"
#include "tests/check/timing.hpp"

namespace cudafilters::test {
namespace {

constexpr const char* kBlend = "cudainterp mode=blend scene-threshold=1";
constexpr const char* kAuto = "cudainterp mode=blend scene-threshold=1 cadence=auto";
constexpr const char* kFourTimes = "video/x-raw,framerate=100/1";

using Dress = std::function<void(GstBuffer*, int)>;

/// Frames `first` up to `end` at 25 a second, which show `pictures` a second.
void push_frames(const Fixture& fixture, const Video& video, int pictures, int first, int end,
                 const Dress& dress = {}) {
  for (int i = first; i < end; ++i) {
    BufferPtr frame = make_frame(video, i * pictures / kFrameRate);
    frame->pts = i * kFrameTime;
    if (dress) dress(frame.get(), i);
    fixture.push(std::move(frame));
  }
}

/// One second of them.
Shots from_repeats(const std::string& element, const Video& video, int pictures, const char* to) {
  Fixture fixture(on_backend(element), to);
  fixture.set_input(video.caps());
  push_frames(fixture, video, pictures, 0, kFrameRate);
  return fixture.finish();
}

Shots from_source(const std::string& element, const Video& video, int pictures, const char* to) {
  Fixture fixture(on_backend(element), to);
  fixture.set_input(concat(video.caps(), ",framerate=", pictures, "/1"));
  for (int i = 0; i < pictures; ++i) {
    BufferPtr frame = make_frame(video, i);
    frame->pts = i * GST_SECOND / pictures;
    frame->duration = GST_SECOND / pictures;
    fixture.push(std::move(frame));
  }
  return fixture.finish();
}

TEST(the_difference_has_its_definition_at_any_depth) {
  Bench bench;
  // With the shift from 8 bits. 16-bit grey counts by the bits that are in use.
  for (const auto& [name, shift] :
       {std::pair{"GRAY8", 0}, {"Y444_10LE", 2}, {"GRAY16_LE", 2}, {"GRAY16_LE", 8}, {"RGBx", 0}}) {
    const Format& format = format_named(name);
    const std::array frames{bench.new_picture(format, {21, 13}),
                            bench.new_picture(format, {21, 13})};
    double samples = 0;
    for (const ComponentFormat& part : format.components()) {
      const bool is_padding = part.component == Component::Unused;
      samples += is_padding ? 0 : 21 * 13;
      for (int i = 0; i < 2 * 21 * 13; ++i) {
        frames[i % 2].planes[part.plane].set_level(i / 2 % 21, i / 2 / 21, part.channel(),
                                                   is_padding ? 255 * (i % 2) : 128 << shift);
      }
    }
    // In the block at the corner, the first two cancel within their square.
    const Plane& changed = frames[1].planes[format.plane_count - 1];
    changed.set_level(16, 8, 0, (128 + 32) << shift);
    changed.set_level(19, 11, 0, (128 - 32) << shift);
    changed.set_level(20, 12, 0, (128 - 64) << shift);
    changed.set_level(0, 0, 0, (128 + 16) << shift);
    const Difference found = bench.get<CadenceOperator>().compare(frames[0], frames[1]).get();
    expect(found.peak == 1 && found.fine_peak == 2 && std::abs(found.mean - 80 / samples) < 1e-6,
           name);
  }
}

TEST(repeats_give_the_frames_of_their_source) {
  for (const char* mode : {"mode=blend", "mode=repeat", "mode=flow attach-plane=true"}) {
    for (const int pictures : {20, 10}) {
      const std::string element = concat("cudainterp ", mode);
      Shots shots = from_repeats(element + " cadence=auto", {}, pictures, kDoubleRate);
      Shots wanted = from_source(element, {}, pictures, kDoubleRate);
      expect(shots.size() == 50 && tile(shots, 0, GST_SECOND));
      // The last picture's repeats have flow of their own.
      shots.erase(shots.end() - 5, shots.end());
      wanted.erase(wanted.end() - 5, wanted.end());
      expect(largest_difference(shots, wanted) <= 1, concat(mode, " ", pictures));
    }
  }
}

TEST(repeats_are_found_in_every_format) {
  constexpr const char* kSourceRate = "video/x-raw,framerate=20/1";
  for (const Video& video : every_format_in(19, 11)) {
    expect(
        from_repeats(kAuto, video, 20, kSourceRate) == from_source(kBlend, video, 20, kSourceRate),
        video.format);
  }
}

TEST(video_without_repeats_and_a_still_scene_are_as_with_keep) {
  for (const int pictures : {kFrameRate, 0}) {
    for (const std::string mode : {"cudainterp mode=blend", "cudainterp mode=repeat rate=0.7"}) {
      expect(from_repeats(mode + " cadence=auto", {}, pictures, kDoubleRate) ==
                 from_repeats(mode, {}, pictures, kDoubleRate),
             concat(mode, " ", pictures));
    }
  }
}

TEST(the_latency_and_the_pool_cover_the_frames_that_are_held) {
  Fixture fixture(on_backend(kAuto), kFourTimes);
  fixture.set_input(Video().caps());
  const CapsPtr caps(gst_caps_from_string(Video().caps().c_str()));
  const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
  gst_pad_peer_query(fixture.harness()->srcpad, query.get());
  guint pool_size = 0;
  gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, nullptr, &pool_size, nullptr);

  std::vector<BufferPtr> inputs;
  GstClockTime longest_wait = 0;
  for (int i = 0; i < 50; ++i) {
    fixture.push(share(inputs.emplace_back(frame_at(i / 6, i * kFrameTime)).get()));
    for (const Shot& shot : fixture.take_shots()) {
      longest_wait = std::max(longest_wait, i * kFrameTime - shot.time);
    }
    expect(std::ranges::count_if(inputs, [](const BufferPtr& input) {
             return GST_MINI_OBJECT_REFCOUNT_VALUE(input.get()) > 1;
           }) < pool_size);
  }
  expect(gst_harness_query_latency(fixture.harness()) == longest_wait);
}

TEST(captions_stay_at_their_times) {
  Fixture fixture(on_backend(kAuto), kDoubleRate);
  fixture.set_input(Video().caps());
  push_frames(fixture, {}, 20, 0, kFrameRate, [](GstBuffer* frame, int index) {
    const std::array text{static_cast<guint8>(index), guint8{0x80}};
    gst_buffer_add_video_caption_meta(frame, GST_VIDEO_CAPTION_TYPE_CEA608_RAW, text.data(),
                                      text.size());
  });
  fixture.send(gst_event_new_eos());
  const std::vector<Output> outputs = fixture.take_outputs();
  expect(outputs.size() == 50);
  for (guint i = 0; i < outputs.size(); ++i) {
    GstBuffer* buffer = outputs[i].buffer.get();
    expect(gst_buffer_get_n_meta(buffer, GST_VIDEO_CAPTION_META_API_TYPE) == 1 - i % 2, concat(i));
    expect(i % 2 == 1 || gst_buffer_get_video_caption_meta(buffer)->data[0] == i / 2, concat(i));
  }
}

TEST(a_box_on_a_repeat_is_on_all_that_shows_its_picture) {
  Fixture fixture(on_backend(kAuto), kFourTimes);
  fixture.set_input(Video().caps());
  // Picture 4 is at 400 ms, in frames 10 to 12.
  push_frames(fixture, {}, 10, 0, kFrameRate, [](GstBuffer* frame, int index) {
    if (index == 11 || index == 12) add_detected_box(frame, "face", {8, 8, 16, 16});
  });
  for (const Shot& shot : fixture.finish()) {
    const bool shows_it = shot.time > 300 * GST_MSECOND && shot.time < 500 * GST_MSECOND;
    expect(shot.boxes.size() == (shows_it ? 1 : 0), concat(shot.time));
  }
}

TEST(a_cut_stays_sharp_and_is_posted_once) {
  Fixture fixture(on_backend("cudainterp cadence=auto"), kFourTimes);
  const Video video{"GRAY8"};
  fixture.set_input(video.caps());
  push_frames(fixture, video, 10, 0, kFrameRate, [](GstBuffer* frame, int index) {
    if (index >= 15) gst_buffer_memset(frame, 0, 0, gst_buffer_get_size(frame));
  });
  const Shots shots = fixture.finish();
  for (int i = 50; i < 60; ++i) {
    expect(shots.at(i).samples == samples_of(make_frame(video, 5).get(), video.info()));
  }
  expect(std::ranges::max(shots.at(60).samples) == 0);
  expect(has_fields(pop_result(fixture.bus(), "cudainterp").get(), "timestamp=(guint64)600000000"));
  expect(pop_result(fixture.bus(), "cudainterp") == nullptr);
}

TEST(new_caps_bring_out_the_waiting_frames_and_a_flush_forgets_them) {
  const Shots whole = from_repeats(kAuto, {}, 20, kDoubleRate);
  Fixture fixture(on_backend(kAuto), kDoubleRate);
  fixture.set_input(Video().caps());
  push_frames(fixture, {}, 10, 100, 110);
  fixture.send(gst_event_new_flush_start());
  fixture.send(gst_event_new_flush_stop(TRUE));
  send_segment(fixture, time_segment(0, GST_CLOCK_TIME_NONE));
  push_frames(fixture, {}, 20, 0, kFrameRate);
  const Video other{"GRAY8", 8, 8};
  fixture.send(gst_event_new_caps(CapsPtr(gst_caps_from_string(other.caps().c_str())).get()));
  expect(fixture.take_shots() == whole);
  push_frames(fixture, other, 20, kFrameRate, 30);
  expect(tile(fixture.finish(), GST_SECOND, 30 * kFrameTime));
}

TEST(reverse_playback_is_as_even) {
  constexpr int kFrames = 24;
  Fixture fixture(on_backend(kAuto), "video/x-raw,framerate=25/1");
  fixture.set_input(Video().caps());
  GstSegment segment = time_segment(0, kFrames * kFrameTime);
  segment.rate = -1;
  send_segment(fixture, segment);
  for (int i = kFrames - 1; i >= 0; --i) {
    BufferPtr frame = frame_at(i / 2, i * kFrameTime);
    if (i % 5 == 0) GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
    fixture.push(std::move(frame));
  }
  Shots shots = fixture.finish();
  std::ranges::reverse(shots);
  expect(shots.size() == kFrames && tile(shots, 0, segment.stop));
  for (int i = 1; i < kFrames; ++i) {
    Samples wanted = picture(i / 2);
    std::ranges::transform(wanted, picture((i - 1) / 2), wanted.begin(),
                           [](int first, int second) { return (first + second) / 2; });
    expect(largest_difference(shots[i].samples, wanted) <= 1, concat(i));
  }
}

}  // namespace

void add_interp_cadence_tests(TCase* tests) {
  tcase_add_test(tests, the_difference_has_its_definition_at_any_depth);
  tcase_add_test(tests, repeats_give_the_frames_of_their_source);
  tcase_add_test(tests, repeats_are_found_in_every_format);
  tcase_add_test(tests, video_without_repeats_and_a_still_scene_are_as_with_keep);
  tcase_add_test(tests, the_latency_and_the_pool_cover_the_frames_that_are_held);
  tcase_add_test(tests, captions_stay_at_their_times);
  tcase_add_test(tests, a_box_on_a_repeat_is_on_all_that_shows_its_picture);
  tcase_add_test(tests, a_cut_stays_sharp_and_is_posted_once);
  tcase_add_test(tests, new_caps_bring_out_the_waiting_frames_and_a_flush_forgets_them);
  tcase_add_test(tests, reverse_playback_is_as_even);
}

}  // namespace cudafilters::test

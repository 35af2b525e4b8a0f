// When cudadenoise gives its frames, and with what.
#include <algorithm>
#include <ranges>

#include "core/util/error.hpp"
#include "tests/check/suites.hpp"
#include "tests/check/timing.hpp"

namespace cudafilters::test {
namespace {

struct Delay {
  const char* settings;
  int frames;
};

constexpr std::array kDelays{Delay{"", 7},
                             Delay{"radius=0", 0},
                             Delay{"radius=1", 4},
                             Delay{"radius=3 preset=fast", 5},
                             Delay{"preset=best", 8},
                             Delay{"radius=4", 11},
                             Delay{"radius=4 live=true", 0}};

Fixture denoiser(const std::string& settings = "") {
  return Fixture(on_backend("cudadenoise " + settings));
}

void push_frames(const Fixture& fixture, int first, int end, const Video& video = {}) {
  for (int i = first; i < end; ++i) fixture.push(make_noisy_frame(video, i));
}

Shots alone(int first, int end, const std::string& settings = "", const Video& video = {}) {
  Fixture fixture = denoiser(settings);
  fixture.set_input(video.caps());
  push_frames(fixture, first, end, video);
  return fixture.finish();
}

Shots joined(Shots first, const Shots& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

guint least_buffers(const Fixture& fixture) {
  const MiniObjectPtr<GstQuery> query(
      gst_query_new_allocation(CapsPtr(gst_caps_from_string(Video().caps().c_str())).get(), TRUE));
  expect(gst_pad_peer_query(fixture.harness()->srcpad, query.get()) != FALSE);
  guint least = 0;
  gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, nullptr, &least, nullptr);
  return least;
}

TEST(it_holds_as_many_frames_as_it_reports_and_asks_for) {
  const auto [settings, frames] = kDelays.at(instance);
  Fixture fixture = denoiser(settings);
  fixture.set_input(Video().caps());
  for (int i = 0; i < frames + 3; ++i) {
    push_frames(fixture, i, i + 1);
    const Shots shots = fixture.take_shots();
    expect(i < frames ? shots.empty()
                      : tile(shots, (i - frames) * kFrameTime, (i - frames + 1) * kFrameTime),
           settings);
  }
  expect(gst_harness_query_latency(fixture.harness()) == frames * kFrameTime, settings);
  expect(std::cmp_greater_equal(least_buffers(fixture), frames), settings);
  expect(tile(fixture.finish(), 3 * kFrameTime, (frames + 3) * kFrameTime), settings);
}

TEST(each_frame_keeps_its_own_boxes) {
  Fixture fixture = denoiser();
  fixture.set_input(Video().caps());
  for (int i = 0; i < 12; ++i) {
    BufferPtr frame = make_noisy_frame({}, i);
    add_detected_box(frame.get(), "face", {i, 2, 9, 9});
    fixture.push(std::move(frame));
  }
  const Shots shots = fixture.finish();
  expect(tile(shots, 0, 12 * kFrameTime));
  for (guint i = 0; const Shot& shot : shots) {
    expect(shot.boxes.size() == 1 && shot.boxes[0].place[0] == i++);
  }
}

TEST(nothing_crosses_a_discontinuity_and_its_flag_stays_on_its_frame) {
  Fixture fixture = denoiser();
  fixture.set_input(Video().caps());
  push_frames(fixture, 0, 4);
  BufferPtr first = make_noisy_frame({}, 4);
  GST_BUFFER_FLAG_SET(first.get(), GST_BUFFER_FLAG_DISCONT);
  fixture.push(std::move(first));
  expect(fixture.take_shots() == alone(0, 4));
  push_frames(fixture, 5, 7);
  fixture.send(gst_event_new_eos());
  const std::vector<Output> outputs = fixture.take_outputs();
  expect(Shots(outputs.begin(), outputs.end()) == alone(4, 7));
  for (const Output& output : outputs) {
    expect(GST_BUFFER_IS_DISCONT(output.buffer.get()) == (output.buffer->pts == 4 * kFrameTime));
  }
}

TEST(a_new_segment_and_new_caps_drain_it) {
  const Video other{"RGB", 40, 30};
  Fixture fixture = denoiser();
  fixture.set_input(Video().caps());
  push_frames(fixture, 0, 3);
  send_segment(fixture, time_segment(3 * kFrameTime, GST_CLOCK_TIME_NONE, GST_SECOND));
  expect(fixture.take_shots() == alone(0, 3));
  push_frames(fixture, 3, 6);
  fixture.set_input(other.caps());
  expect(fixture.take_shots() == alone(3, 6));
  push_frames(fixture, 6, 9, other);
  expect(fixture.finish() == alone(6, 9, "", other));
}

TEST(a_flush_forgets_the_frames_and_their_noise) {
  Fixture fixture = denoiser();
  fixture.set_input(Video().caps());
  for (int i = 0; i < 5; ++i) fixture.push(make_frame({}, i));
  fixture.send(gst_event_new_flush_start());
  fixture.send(gst_event_new_flush_stop(TRUE));
  send_segment(fixture, time_segment(0, GST_CLOCK_TIME_NONE));
  push_frames(fixture, 5, 8);
  expect(fixture.finish() == alone(5, 8));
}

TEST(a_new_radius_begins_a_shot_and_changes_the_latency) {
  Fixture fixture = denoiser();
  fixture.set_input(Video().caps());
  push_frames(fixture, 0, 5);
  g_object_set(fixture.element(), "radius", 1, nullptr);
  push_frames(fixture, 5, 9);
  expect(gst_harness_query_latency(fixture.harness()) == 4 * kFrameTime);
  expect(fixture.finish() == joined(alone(0, 5), alone(5, 9, "radius=1")));
}

TEST(live_results_do_not_depend_on_later_frames) {
  const Shots all = alone(0, 9, "live=true");
  expect(std::ranges::equal(alone(0, 5, "live=true"), all | std::views::take(5)));
  expect(all.back() != alone(8, 9, "live=true").front());
}

TEST(frames_of_mixed_interlacing_stay_in_order) {
  const Video video{"I420", 64, 48, "mixed"};
  Fixture fixture = denoiser();
  fixture.set_input(video.caps());
  for (int i = 0; i < 9; ++i) {
    BufferPtr frame = make_noisy_frame(video, i);
    if (i / 3 == 1) GST_BUFFER_FLAG_SET(frame.get(), GST_VIDEO_BUFFER_FLAG_INTERLACED);
    fixture.push(std::move(frame));
  }
  const Video interlaced{"I420", 64, 48, "interleaved"};
  expect(fixture.finish() == joined(joined(alone(0, 3), alone(3, 6, "", interlaced)), alone(6, 9)));
}

TEST(each_frame_has_a_message_with_its_noise) {
  // The lowest five bits are replaced, which is noise of 32 / sqrt(12) levels.
  constexpr double kSigma = 9.24;
  const Video video{"Y444", 256, 192};
  Fixture fixture = denoiser("post-messages=true sigma=2 preset=fast");
  fixture.run(video, make_noisy_frame);
  for (guint64 i = 0; i < 3; ++i) {
    const MiniObjectPtr<GstMessage> message(
        gst_bus_pop_filtered(fixture.bus(), GST_MESSAGE_ELEMENT));
    expect(message != nullptr && gst_message_has_name(message.get(), "cudadenoise") != FALSE);
    const GstStructure* fields = gst_message_get_structure(message.get());
    guint64 time = 0;
    expect(gst_structure_get_uint64(fields, "timestamp", &time) != FALSE && time == i * kFrameTime);
    for (const char* name : {"sigma", "sigma-u", "sigma-v"}) {
      double sigma = 0;
      gst_structure_get_double(fields, name, &sigma);
      expect(std::abs(sigma / kSigma - 1) < 0.1, concat(name, " is ", sigma));
    }
  }
}

TEST(a_negative_sigma_other_than_minus_one_is_refused) {
  for (const char* element : {"cudadenoise sigma=-0.5", "cudadct mode=denoise sigma=-0.5"}) {
    const Fixture fixture(on_backend(element));
    fixture.set_input(Video().caps());
    expect(fixture.offer(make_frame({}, 0)) == GST_FLOW_ERROR && fixture.reports("or -1"), element);
  }
}

}  // namespace

void add_denoise_tests(TCase* tests) {
  tcase_add_loop_test(tests, it_holds_as_many_frames_as_it_reports_and_asks_for, 0, kDelays.size());
  tcase_add_test(tests, each_frame_keeps_its_own_boxes);
  tcase_add_test(tests, nothing_crosses_a_discontinuity_and_its_flag_stays_on_its_frame);
  tcase_add_test(tests, a_new_segment_and_new_caps_drain_it);
  tcase_add_test(tests, a_flush_forgets_the_frames_and_their_noise);
  tcase_add_test(tests, a_new_radius_begins_a_shot_and_changes_the_latency);
  tcase_add_test(tests, live_results_do_not_depend_on_later_frames);
  tcase_add_test(tests, frames_of_mixed_interlacing_stay_in_order);
  tcase_add_test(tests, each_frame_has_a_message_with_its_noise);
  tcase_add_test(tests, a_negative_sigma_other_than_minus_one_is_refused);
}

}  // namespace cudafilters::test

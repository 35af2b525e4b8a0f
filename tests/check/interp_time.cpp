// When cudainterp's frames fall.
#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/interp/schedule.hpp"
#include "gst/base/segment.hpp"
#include "tests/check/rig.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr const char* kDoubleRate = "video/x-raw,framerate=50/1";

/// The outputs for `count` inputs whose times a container has rounded to milliseconds.
std::vector<Schedule::Output> convert(FrameRate from, FrameRate to, int count) {
  const auto rounded = [&](int index) {
    return (from.time_of(index) + 500'000) / 1'000'000 * 1'000'000;
  };
  Schedule schedule;
  schedule.set_rules({.rate = to, .max_gap = GST_SECOND, .rounding = GST_MSECOND});
  std::vector<Schedule::Output> outputs;
  for (int i = 0; i <= count; ++i) {
    if (i < count) {
      schedule.arrive({rounded(i), from.time_of(1)});
    } else {
      schedule.finish();
    }
    while (const auto output = schedule.next()) outputs.push_back(*output);
    schedule.advance();
  }
  return outputs;
}

GST_START_TEST(the_count_follows_from_the_rates) {
  expect(convert({24, 1}, {60, 1}, 48).size() == 120);
  expect(convert({24, 1}, {60, 1}, 2).size() == 5);
  expect(convert({24, 1}, {60, 1}, 1).size() == 3);
  expect(convert({60, 1}, {24, 1}, 120).size() == 48);
}
GST_END_TEST

GST_START_TEST(times_do_not_drift) {
  const auto outputs = convert({24000, 1001}, {60000, 1001}, 14400);
  expect(outputs.size() == 36000);
  for (guint64 i = 0; i < outputs.size(); ++i) {
    const auto exact = static_cast<Nanoseconds>(gst_util_uint64_scale(i, 1001 * GST_SECOND, 60000));
    const bool is_an_input = i % 5 == 0 || i >= 35998;
    expect(outputs[i].time == exact && (outputs[i].phase == 0) == is_an_input);
  }
}
GST_END_TEST

std::vector<GstClockTime> half_frames(const Shots& shots) {
  std::vector<GstClockTime> times;
  for (const Shot& shot : shots) times.push_back(2 * shot.time / kFrameTime);
  return times;
}

/// Times and durations.
using Gaps = std::vector<std::pair<GstClockTime, GstClockTime>>;

Gaps gaps_of(const Rig& rig) {
  Gaps gaps;
  while (const MiniObjectPtr<GstEvent> event{gst_harness_try_pull_event(rig.harness())}) {
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_GAP) continue;
    auto& [time, duration] = gaps.emplace_back();
    gst_event_parse_gap(event.get(), &time, &duration);
  }
  return gaps;
}

GST_START_TEST(nothing_is_made_across_a_long_gap) {
  Rig rig(on_backend("cudainterp"), kDoubleRate);
  rig.set_input(Video().caps());
  for (const int index : {1500, 1600}) rig.push(make_frame({}, index));
  const Shots shots = rig.finish();
  expect(half_frames(shots) == std::vector<GstClockTime>{3000, 3001, 3200, 3201});
  expect(shots[1].samples == shots[0].samples);

  expect(gaps_of(rig) == Gaps{{1501 * kFrameTime, 99 * kFrameTime}});
}
GST_END_TEST

GST_START_TEST(nothing_is_made_across_a_discontinuity) {
  const Shots shots =
      Rig(on_backend("cudainterp"), kDoubleRate).run({}, [](const Video& video, int index) {
        BufferPtr frame = make_frame(video, index);
        if (index == 1) GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
        return frame;
      });
  expect(shots.size() == 6 && shots[1].samples == shots[0].samples &&
         shots[3].samples != shots[2].samples);
}
GST_END_TEST

GST_START_TEST(a_lower_rate_holds_across_discontinuities) {
  for (const int step : {1, 2}) {
    Rig rig(on_backend("cudainterp"), "video/x-raw,framerate=5/1");
    rig.set_input(Video().caps());
    for (int index = 0; index < 25; index += step) {
      BufferPtr frame = make_frame({}, index);
      GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
      rig.push(std::move(frame));
    }
    const Shots shots = rig.finish();
    expect(shots.size() == 5);
    for (std::size_t i = 1; i < shots.size(); ++i) {
      expect(shots[i].time >= shots[i - 1].time + GST_SECOND / 5);
    }
  }
}
GST_END_TEST

GST_START_TEST(a_gap_starts_where_the_last_output_ends) {
  const Rig rig(on_backend("cudainterp"), "video/x-raw,framerate=1/1");
  rig.set_input(Video().caps());
  for (const int index : {0, 1, 50}) rig.push(make_frame({}, index));
  expect(gaps_of(rig) == Gaps{{GST_SECOND, GST_SECOND}});
}
GST_END_TEST

GST_START_TEST(frames_without_times_follow_each_other) {
  const Shots shots =
      Rig(on_backend("cudainterp"), kDoubleRate).run({}, [](const Video& video, int index) {
        BufferPtr frame = make_frame(video, index);
        frame->pts = frame->duration = GST_CLOCK_TIME_NONE;
        return frame;
      });
  expect(shots == Rig(on_backend("cudainterp"), kDoubleRate).run({}));
}
GST_END_TEST

GST_START_TEST(the_latency_is_one_input_frame) {
  const Rig rig(on_backend("cudainterp"), kDoubleRate);
  rig.set_input(Video().caps());
  expect(gst_harness_query_latency(rig.harness()) == kFrameTime);
}
GST_END_TEST

/// A frame whose picture and time are chosen apart.
BufferPtr frame_at(int picture, GstClockTime time, GstClockTime duration = kFrameTime) {
  BufferPtr frame = make_frame({}, picture);
  frame->pts = time;
  frame->duration = duration;
  return frame;
}

Samples picture(int index) { return samples_of(make_frame({}, index).get(), Video().info()); }

/// In, out, drop, duplicate and interpolated.
using Counts = std::array<guint64, 5>;

Counts counts_of(const Rig& rig) {
  Counts counts{};
  auto& [in, out, drop, duplicate, interpolated] = counts;
  g_object_get(rig.element(), "in", &in, "out", &out, "drop", &drop, "duplicate", &duplicate,
               "interpolated", &interpolated, nullptr);
  return counts;
}

GstSegment time_segment(GstClockTime start, GstClockTime stop, GstClockTime base = 0) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = start;
  segment.stop = stop;
  segment.base = base;
  return segment;
}

void send_segment(const Rig& rig, const GstSegment& segment) {
  rig.send(gst_event_new_segment(&segment));
}

GstSegment output_segment(const Rig& rig) {
  return segment_of(
      EventPtr(gst_pad_get_sticky_event(rig.harness()->sinkpad, GST_EVENT_SEGMENT, 0)).get());
}

bool tile(const Shots& shots, GstClockTime start, GstClockTime stop) {
  for (const Shot& shot : shots) {
    if (shot.time != start) return false;
    start += shot.duration;
  }
  return start == stop;
}

GST_START_TEST(the_counters_say_what_became_of_the_frames) {
  const auto counts = [](const char* element, const char* rate) {
    Rig rig(on_backend(element), concat("video/x-raw,framerate=", rate));
    rig.run({});
    return counts_of(rig);
  };
  expect(counts("cudainterp", "50/1") == Counts{3, 6, 0, 1, 2});
  expect(counts("cudainterp mode=repeat", "50/1") == Counts{3, 6, 0, 3, 0});
  expect(counts("cudainterp", "25/2") == Counts{3, 2, 1, 0, 0});
  expect(counts("cudainterp", "0/1") == Counts{3, 3, 0, 0, 0});
}
GST_END_TEST

GST_START_TEST(a_late_start_is_not_filled_in) {
  Rig rig(on_backend("cudainterp"), "video/x-raw,framerate=60/1");
  rig.set_input(Video().caps());
  for (int i = 0; i < 3; ++i) rig.push(make_frame({}, 1500 + i));
  const Shots shots = rig.finish();
  expect(shots.size() == 8 && tile(shots, 60 * GST_SECOND, 1503 * kFrameTime));
}
GST_END_TEST

GST_START_TEST(a_variable_rate_becomes_a_fixed_one) {
  Rig rig(on_backend("cudainterp"), kDoubleRate);
  rig.set_input("video/x-raw,format=I420,width=64,height=48,framerate=0/1");
  int index = 0;
  for (const int time : {0, 60, 70, 100})
    rig.push(frame_at(index++, time * GST_MSECOND, GST_CLOCK_TIME_NONE));
  const Shots shots = rig.finish();
  expect(shots.size() == 7 && tile(shots, 0, 130 * GST_MSECOND));
  expect(shots[3].samples == picture(1) && shots[5].samples == picture(3));
}
GST_END_TEST

GST_START_TEST(a_step_back_is_dropped_and_a_jump_back_starts_anew) {
  Rig rig(on_backend("cudainterp"), kDoubleRate);
  rig.set_input(Video().caps());
  for (const int index : {100, 101, 101, 100, 102, 0}) rig.push(make_frame({}, index));
  expect(half_frames(rig.finish()) ==
         std::vector<GstClockTime>{200, 201, 202, 203, 204, 205, 0, 1});
  expect(counts_of(rig) == Counts{6, 8, 2, 2, 2});
}
GST_END_TEST

GST_START_TEST(a_new_stop_does_not_interrupt_the_motion) {
  Rig rig(on_backend("cudainterp"), kDoubleRate);
  rig.set_input(Video().caps());
  for (int i = 0; i < 3; ++i) {
    rig.push(make_frame({}, i));
    send_segment(rig, time_segment(0, i < 2 ? GST_SECOND + i : 90 * GST_MSECOND));
  }
  expect(tile(rig.finish(), 0, 90 * GST_MSECOND) && counts_of(rig) == Counts{3, 5, 0, 0, 2});
}
GST_END_TEST

GST_START_TEST(looped_segments_in_slow_motion_follow_each_other) {
  Rig rig(on_backend("cudainterp rate=0.5"));
  rig.set_input(Video().caps());
  for (guint64 loop = 0; loop < 2; ++loop) {
    send_segment(rig, time_segment(kFrameTime, 3 * kFrameTime, loop * 2 * kFrameTime));
    for (const int index : {1, 2}) rig.push(make_frame({}, index));
    rig.send(gst_event_new_segment_done(GST_FORMAT_TIME, 3 * kFrameTime));
    expect(tile(rig.take_shots(), 2 * kFrameTime, 6 * kFrameTime));
    const GstSegment found = output_segment(rig);
    const GstSegment wanted = time_segment(2 * kFrameTime, 6 * kFrameTime, loop * 4 * kFrameTime);
    expect(gst_segment_is_equal(&found, &wanted) != FALSE);
  }
}
GST_END_TEST

GST_START_TEST(slow_motion_scales_gaps_and_the_rounding_of_times) {
  Rig rig(on_backend("cudainterp rate=0.25"));
  rig.set_input(Video().caps());
  rig.push(frame_at(0, 0));
  rig.push(frame_at(1, kFrameTime - GST_MSECOND / 2));
  rig.push(frame_at(2, 21 * kFrameTime));
  rig.send(gst_event_new_gap(22 * kFrameTime, kFrameTime));
  const Shots shots = rig.take_shots();
  expect(tile(shots, 0, 88 * kFrameTime) && shots[4].samples == picture(1));
  expect(gaps_of(rig) == Gaps{{88 * kFrameTime, 4 * kFrameTime}});
}
GST_END_TEST

GST_START_TEST(the_rate_may_change_while_playing) {
  Rig rig(on_backend("cudainterp"));
  rig.set_input(Video().caps());
  send_segment(rig, time_segment(0, 4 * kFrameTime));
  for (int i = 0; i < 4; ++i) {
    if (i == 2) g_object_set(rig.element(), "rate", 0.5, nullptr);
    rig.push(make_frame({}, i));
  }
  const Shots shots = rig.finish();
  expect(shots.size() == 7 && tile(shots, 0, 7 * kFrameTime) &&
         output_segment(rig).stop == 7 * kFrameTime);
  expect(shots[1].samples == picture(1) && shots[3].samples == picture(2) &&
         shots[5].samples == picture(3));
}
GST_END_TEST

GST_START_TEST(seeks_position_and_duration_are_in_slowed_time) {
  const std::string description =
      concat("videotestsrc pattern=ball num-buffers=10 ! ", Video().caps(), " ! ",
             on_backend("cudainterp name=slow rate=0.25"));
  const Shots whole = Pipeline(description).play();
  expect(whole.size() == 40 && tile(whole, 0, 40 * kFrameTime));

  const Pipeline pipeline(description);
  pipeline.preroll();
  gint64 time = 0;
  gst_element_query_duration(pipeline.get(), GST_FORMAT_TIME, &time);
  expect(time == 40 * kFrameTime);
  expect(gst_element_seek(pipeline.get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                          GST_SEEK_TYPE_SET, 8 * kFrameTime, GST_SEEK_TYPE_SET,
                          20 * kFrameTime) != FALSE);
  const Shots part = pipeline.play();
  expect(tile(part, 8 * kFrameTime, 20 * kFrameTime) && part[5] == whole[13]);
  gint64 upstream = 0;
  const ObjectPtr<GstElement> slow = pipeline.element("slow");
  gst_pad_peer_query_position(GST_PAD(slow->sinkpads->data), GST_FORMAT_TIME, &upstream);
  gst_element_query_position(slow.get(), GST_FORMAT_TIME, &time);
  expect(upstream > 0 && time == 4 * upstream);
}
GST_END_TEST

GST_START_TEST(reverse_playback_gives_the_same_frames_backwards) {
  for (const char* element : {"cudainterp mode=blend", "cudainterp mode=blend rate=0.5"}) {
    Shots forward = Rig(on_backend(element), kDoubleRate).run({});
    Rig rig(on_backend(element), kDoubleRate);
    rig.set_input(Video().caps());
    GstSegment segment = time_segment(0, 3 * kFrameTime);
    segment.rate = -1;
    send_segment(rig, segment);
    for (const int index : {2, 1, 0}) rig.push(make_frame({}, index));
    std::ranges::reverse(forward);
    expect(rig.finish() == forward, element);
  }
}
GST_END_TEST

GST_START_TEST(a_gap_in_reverse_is_not_filled) {
  Rig rig(on_backend("cudainterp"), kDoubleRate);
  rig.set_input(Video().caps());
  GstSegment segment = time_segment(0, 101 * kFrameTime);
  segment.rate = -1;
  send_segment(rig, segment);
  for (const int index : {100, 1}) rig.push(make_frame({}, index));
  expect(half_frames(rig.finish()) == std::vector<GstClockTime>{201, 200, 3, 2});
  expect(gaps_of(rig) == Gaps{{2 * kFrameTime, 98 * kFrameTime}});
}
GST_END_TEST

GST_START_TEST(late_outputs_are_left_out_and_their_inputs_kept) {
  const Shots all = Rig(on_backend("cudainterp"), kDoubleRate).run({});
  for (const bool qos : {true, false}) {
    Rig rig(on_backend(qos ? "cudainterp" : "cudainterp qos=false"), kDoubleRate);
    rig.set_input(Video().caps());
    rig.push(make_frame({}, 0));
    gst_harness_push_upstream_event(
        rig.harness(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 50 * GST_MSECOND, 0));
    for (const int index : {1, 2}) rig.push(make_frame({}, index));
    expect(rig.finish() == Shots(all.begin() + (qos ? 3 : 0), all.end()));
    expect(counts_of(rig) == (qos ? Counts{3, 3, 3, 1, 1} : Counts{3, 6, 0, 1, 2}));
    expect((MiniObjectPtr<GstMessage>(gst_bus_pop_filtered(rig.bus(), GST_MESSAGE_QOS)) !=
            nullptr) == qos);
  }
}
GST_END_TEST

GST_START_TEST(upstream_hears_of_lateness_in_its_own_time) {
  const Rig rig(on_backend("cudainterp rate=0.25"));
  rig.set_input(Video().caps());
  gst_harness_push_upstream_event(rig.harness(),
                                  gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 400, 8000));
  GstClockTimeDiff lateness = 0;
  GstClockTime time = 0;
  while (const EventPtr event{gst_harness_try_pull_upstream_event(rig.harness())}) {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_QOS)
      gst_event_parse_qos(event.get(), nullptr, nullptr, &lateness, &time);
  }
  expect(lateness == 100 && time == 2000);
}
GST_END_TEST

}  // namespace

void add_interp_time_tests(TCase* tests) {
  tcase_add_test(tests, the_count_follows_from_the_rates);
  tcase_add_test(tests, times_do_not_drift);
  tcase_add_test(tests, nothing_is_made_across_a_long_gap);
  tcase_add_test(tests, nothing_is_made_across_a_discontinuity);
  tcase_add_test(tests, a_lower_rate_holds_across_discontinuities);
  tcase_add_test(tests, a_gap_starts_where_the_last_output_ends);
  tcase_add_test(tests, frames_without_times_follow_each_other);
  tcase_add_test(tests, the_latency_is_one_input_frame);
  tcase_add_test(tests, the_counters_say_what_became_of_the_frames);
  tcase_add_test(tests, a_late_start_is_not_filled_in);
  tcase_add_test(tests, a_variable_rate_becomes_a_fixed_one);
  tcase_add_test(tests, a_step_back_is_dropped_and_a_jump_back_starts_anew);
  tcase_add_test(tests, a_new_stop_does_not_interrupt_the_motion);
  tcase_add_test(tests, looped_segments_in_slow_motion_follow_each_other);
  tcase_add_test(tests, slow_motion_scales_gaps_and_the_rounding_of_times);
  tcase_add_test(tests, the_rate_may_change_while_playing);
  tcase_add_test(tests, seeks_position_and_duration_are_in_slowed_time);
  tcase_add_test(tests, reverse_playback_gives_the_same_frames_backwards);
  tcase_add_test(tests, a_gap_in_reverse_is_not_filled);
  tcase_add_test(tests, late_outputs_are_left_out_and_their_inputs_kept);
  tcase_add_test(tests, upstream_hears_of_lateness_in_its_own_time);
}

}  // namespace cudafilters::test

// When cudainterp's frames fall.
#include <algorithm>
#include <ranges>

#include "core/interp/schedule.hpp"
#include "core/util/error.hpp"
#include "tests/check/dice.hpp"
#include "tests/check/suites.hpp"
#include "tests/check/timing.hpp"

namespace cudafilters::test {
namespace {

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

TEST(the_count_follows_from_the_rates) {
  expect(convert({24, 1}, {60, 1}, 48).size() == 120);
  expect(convert({24, 1}, {60, 1}, 2).size() == 5);
  expect(convert({24, 1}, {60, 1}, 1).size() == 3);
  expect(convert({60, 1}, {24, 1}, 120).size() == 48);
}

TEST(times_do_not_drift) {
  const auto outputs = convert({24000, 1001}, {60000, 1001}, 14400);
  expect(outputs.size() == 36000);
  for (guint64 i = 0; i < outputs.size(); ++i) {
    const auto exact = static_cast<Nanoseconds>(gst_util_uint64_scale(i, 1001 * GST_SECOND, 60000));
    const bool is_an_input = i % 5 == 0 || i >= 35998;
    expect(outputs[i].time == exact && (outputs[i].phase == 0) == is_an_input);
  }
}

TEST(nothing_is_made_across_a_long_gap) {
  Fixture fixture(on_backend("cudainterp"), kDoubleRate);
  fixture.set_input(Video().caps());
  for (const int index : {1500, 1600}) fixture.push(make_frame({}, index));
  const Shots shots = fixture.finish();
  expect(half_frames(shots) == std::vector<GstClockTime>{3000, 3001, 3200, 3201});
  expect(shots[1].samples == shots[0].samples);

  expect(gaps_of(fixture) == Gaps{{1501 * kFrameTime, 99 * kFrameTime}});
}

TEST(nothing_is_made_across_a_discontinuity) {
  const Shots shots =
      Fixture(on_backend("cudainterp"), kDoubleRate).run({}, [](const Video& video, int index) {
        BufferPtr frame = make_frame(video, index);
        if (index == 1) GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
        return frame;
      });
  expect(shots.size() == 6 && shots[1].samples == shots[0].samples &&
         shots[3].samples != shots[2].samples);
}

TEST(a_lower_rate_holds_across_discontinuities) {
  for (const int step : {1, 2}) {
    Fixture fixture(on_backend("cudainterp"), "video/x-raw,framerate=5/1");
    fixture.set_input(Video().caps());
    for (int index = 0; index < 25; index += step) {
      BufferPtr frame = make_frame({}, index);
      GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
      fixture.push(std::move(frame));
    }
    const Shots shots = fixture.finish();
    expect(shots.size() == 5);
    for (std::size_t i = 1; i < shots.size(); ++i) {
      expect(shots[i].time >= shots[i - 1].time + GST_SECOND / 5);
    }
  }
}

TEST(a_gap_starts_where_the_last_output_ends) {
  const Fixture fixture(on_backend("cudainterp"), "video/x-raw,framerate=1/1");
  fixture.set_input(Video().caps());
  for (const int index : {0, 1, 50}) fixture.push(make_frame({}, index));
  expect(gaps_of(fixture) == Gaps{{GST_SECOND, GST_SECOND}});
}

TEST(frames_without_times_follow_each_other) {
  const Shots shots =
      Fixture(on_backend("cudainterp"), kDoubleRate).run({}, [](const Video& video, int index) {
        BufferPtr frame = make_frame(video, index);
        frame->pts = frame->duration = GST_CLOCK_TIME_NONE;
        return frame;
      });
  expect(shots == Fixture(on_backend("cudainterp"), kDoubleRate).run({}));
}

TEST(the_latency_is_one_input_frame) {
  const Fixture fixture(on_backend("cudainterp"), kDoubleRate);
  fixture.set_input(Video().caps());
  expect(gst_harness_query_latency(fixture.harness()) == kFrameTime);

  // A source that can buffer only so much.
  gst_pad_add_probe(
      fixture.harness()->srcpad,
      combine(GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, GST_PAD_PROBE_TYPE_PUSH),
      [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer /*data*/) {
        gst_query_set_latency(gst_pad_probe_info_get_query(info), TRUE, 5, 7);
        return GST_PAD_PROBE_HANDLED;
      },
      nullptr, nullptr);
  const MiniObjectPtr<GstQuery> query(gst_query_new_latency());
  gst_pad_peer_query(fixture.harness()->sinkpad, query.get());
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(query.get(), nullptr, &least, &most);
  expect(least == kFrameTime + 5 && most == kFrameTime + 7);
}

TEST(the_counters_say_what_became_of_the_frames) {
  const auto counts = [](const char* element, const char* rate) {
    Fixture fixture(on_backend(element), concat("video/x-raw,framerate=", rate));
    fixture.run({});
    return counts_of(fixture);
  };
  expect(counts("cudainterp", "50/1") == Counts{3, 6, 0, 1, 2});
  expect(counts("cudainterp mode=repeat", "50/1") == Counts{3, 6, 0, 3, 0});
  expect(counts("cudainterp", "25/2") == Counts{3, 2, 1, 0, 0});
  expect(counts("cudainterp", "0/1") == Counts{3, 3, 0, 0, 0});
}

TEST(a_late_start_is_not_filled_in) {
  Fixture fixture(on_backend("cudainterp"), "video/x-raw,framerate=60/1");
  fixture.set_input(Video().caps());
  for (int i = 0; i < 3; ++i) fixture.push(make_frame({}, 1500 + i));
  const Shots shots = fixture.finish();
  expect(shots.size() == 8 && tile(shots, 60 * GST_SECOND, 1503 * kFrameTime));
}

TEST(a_variable_rate_becomes_a_fixed_one) {
  Fixture fixture(on_backend("cudainterp"), kDoubleRate);
  fixture.set_input("video/x-raw,format=I420,width=64,height=48,framerate=0/1");
  int index = 0;
  for (const int time : {0, 60, 70, 100}) {
    fixture.push(frame_at(index++, time * GST_MSECOND, GST_CLOCK_TIME_NONE));
  }
  const Shots shots = fixture.finish();
  expect(shots.size() == 7 && tile(shots, 0, 130 * GST_MSECOND));
  expect(shots[3].samples == picture(1) && shots[5].samples == picture(3));
  expect(gst_harness_query_latency(fixture.harness()) == 60 * GST_MSECOND);
}

TEST(a_frame_without_a_duration_lasts_until_a_near_discontinuity) {
  Fixture fixture(on_backend("cudainterp"), kDoubleRate);
  fixture.set_input("video/x-raw,format=I420,width=64,height=48,framerate=0/1");
  for (int i = 0; i < 3; ++i) {
    BufferPtr frame = frame_at(i, i * kFrameTime * 2, GST_CLOCK_TIME_NONE);
    GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
    fixture.push(std::move(frame));
  }
  expect(tile(fixture.take_shots(), 0, 4 * kFrameTime) && gaps_of(fixture).empty());
}

TEST(a_gap_that_is_stored_as_a_duration_is_not_filled) {
  Fixture fixture(on_backend("cudainterp"), kDoubleRate);
  fixture.set_input(Video().caps());
  fixture.push(frame_at(0, 0, 100 * kFrameTime));
  fixture.push(make_frame({}, 100));
  expect(half_frames(fixture.finish()) == std::vector<GstClockTime>{0, 1, 200, 201});
  expect(gaps_of(fixture) == Gaps{{kFrameTime, 99 * kFrameTime}});
}

TEST(outputs_stay_on_the_inputs_after_an_accurate_seek) {
  constexpr GstClockTime kRest = 10 * GST_MSECOND;
  Fixture fixture(on_backend("cudainterp"), kDoubleRate);
  fixture.set_input(Video().caps());
  send_segment(fixture, time_segment(2 * kFrameTime - kRest, GST_CLOCK_TIME_NONE));
  fixture.push(frame_at(1, 2 * kFrameTime - kRest, kRest));
  fixture.push(make_frame({}, 2));
  const Shots shots = fixture.finish();
  expect(shots.size() == 3 && tile(shots, 2 * kFrameTime - kRest, 3 * kFrameTime));
  expect(shots[1].samples == picture(2));
}

TEST(a_step_back_is_dropped_and_a_jump_back_is_delayed) {
  Fixture fixture(on_backend("cudainterp"), kDoubleRate);
  fixture.set_input(Video().caps());
  for (const int index : {100, 101, 101, 100, 102, 0, 1}) fixture.push(make_frame({}, index));
  send_segment(fixture, time_segment(0, GST_CLOCK_TIME_NONE, 105 * kFrameTime));
  fixture.push(make_frame({}, 0));
  const Shots shots = fixture.finish();
  expect(half_frames(shots) ==
         std::vector<GstClockTime>{200, 201, 202, 203, 204, 205, 206, 207, 208, 209, 0, 1});
  expect(shots[5].samples == picture(102) && shots[6].samples == picture(0));
  expect(counts_of(fixture) == Counts{8, 12, 2, 3, 3});
}

TEST(a_new_stop_does_not_interrupt_the_motion) {
  Fixture fixture(on_backend("cudainterp"), kDoubleRate);
  fixture.set_input(Video().caps());
  for (int i = 0; i < 3; ++i) {
    fixture.push(make_frame({}, i));
    send_segment(fixture, time_segment(0, i < 2 ? GST_SECOND + i : 90 * GST_MSECOND));
  }
  expect(tile(fixture.finish(), 0, 90 * GST_MSECOND) &&
         counts_of(fixture) == Counts{3, 5, 0, 0, 2});
}

/// Which picture each output shows, for pictures 0, 1, ... at `times` in milliseconds.
std::vector<int> repeated_at(const std::vector<int>& times, const char* from, const char* to) {
  Fixture fixture(on_backend("cudainterp mode=repeat"), concat("video/x-raw,framerate=", to));
  fixture.set_input(concat(Video().caps(), ",framerate=", from));
  std::vector<Samples> pictures;
  for (const int time : times) {
    fixture.push(frame_at(static_cast<int>(pictures.size()), time * GST_MSECOND));
    pictures.push_back(picture(static_cast<int>(pictures.size())));
  }
  std::vector<int> shown;
  for (const Shot& shot : fixture.finish()) {
    shown.push_back(static_cast<int>(std::ranges::find(pictures, shot.samples) - pictures.begin()));
  }
  return shown;
}

TEST(jitter_does_not_change_which_frame_is_repeated) {
  const std::vector times{0, 42, 80, 122, 160};
  expect(repeated_at(times, "25/1", "25/1") == std::vector{0, 1, 2, 3, 4});
  expect(repeated_at(times, "0/1", "25/1") == std::vector{0, 1, 2, 3, 4});
  expect(repeated_at(times, "25/1", "50/1") == std::vector{0, 0, 1, 1, 2, 2, 3, 3, 4, 4});
  expect(repeated_at(times, "25/1", "25/2") == std::vector{0, 2, 4});
  expect(repeated_at({0, 40, 80, 120, 160, 200, 240, 280}, "0/1", "25/3") == std::vector{0, 3, 6});
  expect(repeated_at({0, 42, 120, 158}, "25/1", "25/1") == std::vector{0, 1, 1, 2, 3},
         "a frame that is missing is no jitter");
}

TEST(jitter_of_under_half_a_frame_loses_no_input) {
  Dice dice(instance);
  std::vector<int> times(20);
  for (int i = 0; i < std::ssize(times); ++i) {
    times[i] = 1000 + 40 * i + dice.pick({-19, 19, dice.below(39) - 19});
  }
  for (const char* to : {"25/1", "26/1", "30000/1001", "50/1", "60/1"}) {
    for (const char* from : {"25/1", "0/1"}) {
      std::vector<int> shown = repeated_at(times, from, to);
      shown.erase(std::ranges::unique(shown).begin(), shown.end());
      expect(std::ranges::equal(shown, std::views::iota(0, 20)), concat(from, " to ", to));
    }
  }
}

TEST(a_late_frame_after_a_cut_is_shown) {
  Fixture fixture(on_backend("cudainterp scene-threshold=0"), "video/x-raw,framerate=25/1");
  fixture.set_input(Video().caps());
  int index = 0;
  for (const int time : {0, 45, 80}) fixture.push(frame_at(20 * index++, time * GST_MSECOND));
  const Shots shots = fixture.finish();
  expect(shots.size() == 3 && shots[1].samples == picture(20) && shots[2].samples == picture(40));
}

TEST(an_interval_that_the_caps_declare_is_no_gap) {
  const auto new_frames = [](const char* element, GstClockTime interval) {
    Fixture fixture(on_backend(element), "video/x-raw,framerate=2/1");
    fixture.set_input(Video().caps() + ",framerate=1/2");
    for (int i = 0; i < 2; ++i) fixture.push(frame_at(i, i * interval, 2 * GST_SECOND));
    fixture.finish();
    return counts_of(fixture)[4];
  };
  expect(new_frames("cudainterp", 2 * GST_SECOND) == 3);
  expect(new_frames("cudainterp", 2100 * GST_MSECOND) == 4);
  expect(new_frames("cudainterp rate=0.5", 2 * GST_SECOND) == 7);
  expect(new_frames("cudainterp", 4 * GST_SECOND) == 0);
  expect(new_frames("cudainterp max-gap=1000000000", 2 * GST_SECOND) == 0);
}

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
  tcase_add_test(tests, a_frame_without_a_duration_lasts_until_a_near_discontinuity);
  tcase_add_test(tests, a_gap_that_is_stored_as_a_duration_is_not_filled);
  tcase_add_test(tests, outputs_stay_on_the_inputs_after_an_accurate_seek);
  tcase_add_test(tests, a_step_back_is_dropped_and_a_jump_back_is_delayed);
  tcase_add_test(tests, a_new_stop_does_not_interrupt_the_motion);
  tcase_add_test(tests, jitter_does_not_change_which_frame_is_repeated);
  tcase_add_loop_test(tests, jitter_of_under_half_a_frame_loses_no_input, 0, 40);
  tcase_add_test(tests, a_late_frame_after_a_cut_is_shown);
  tcase_add_test(tests, an_interval_that_the_caps_declare_is_no_gap);
}

}  // namespace cudafilters::test

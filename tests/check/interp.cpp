// When cudainterp's frames fall.
#include "core/interp/schedule.hpp"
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
  schedule.set_rate(to);
  std::vector<Schedule::Output> outputs;
  for (int i = 0; i <= count; ++i) {
    if (i < count) {
      schedule.arrive({rounded(i), from.time_of(1)}, GST_SECOND);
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

}  // namespace

void add_interp_tests(TCase* tests) {
  tcase_add_test(tests, the_count_follows_from_the_rates);
  tcase_add_test(tests, times_do_not_drift);
  tcase_add_test(tests, nothing_is_made_across_a_long_gap);
  tcase_add_test(tests, nothing_is_made_across_a_discontinuity);
  tcase_add_test(tests, a_lower_rate_holds_across_discontinuities);
  tcase_add_test(tests, a_gap_starts_where_the_last_output_ends);
  tcase_add_test(tests, frames_without_times_follow_each_other);
  tcase_add_test(tests, the_latency_is_one_input_frame);
}

}  // namespace cudafilters::test

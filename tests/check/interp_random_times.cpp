// cudainterp under the timestamps of a faulty camera.
#include <algorithm>

#include "core/util/error.hpp"
#include "tests/check/dice.hpp"
#include "tests/check/suites.hpp"
#include "tests/check/timing.hpp"

namespace cudafilters::test {
namespace {

constexpr int kInputs = 60;
constexpr GstClockTimeDiff kHour = 3600 * GST_SECOND;

/// Mostly one frame on.
GstClockTimeDiff step_of(Dice& dice) {
  const auto frame = static_cast<GstClockTimeDiff>(kFrameTime);
  if (!dice.one_in(3)) return frame;
  return dice.pick<GstClockTimeDiff>({0, 1, frame + dice.below(4'000'000) - 2'000'000, -frame,
                                      dice.below(1'100'000'000), -dice.below(1'100'000'000), kHour,
                                      -kHour});
}

BufferPtr frame_near(const Video& video, int picture, GstClockTime time, Dice& dice) {
  BufferPtr frame = make_frame(video, picture);
  frame->pts = dice.one_in(12) ? dice.pick({GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE - 1}) : time;
  if (dice.one_in(4)) {
    frame->duration = dice.pick<GstClockTime>(
        {GST_CLOCK_TIME_NONE, 0, 1, GST_SECOND / 2, kHour, GST_CLOCK_TIME_NONE - 1});
  }
  if (dice.one_in(8)) GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
  return frame;
}

/// Pictures on twos, at times that depend only on `seed`.
struct Run {
  Run(int seed, const char* properties);

  std::string name;
  std::vector<Shots> batches;  ///< Of each input, and then of the end.
  Shots shots;                 ///< All, from the earliest to the latest.
  GstClockTime interval;
  std::size_t most_at_once;
};

Run::Run(int seed, const char* properties) {
  Dice dice(seed);
  const guint per_second = dice.pick({1, 24, 50, 240});
  const double speed = dice.pick({0.25, 1.0, 1.0, 3.0});
  const std::string input_rate = dice.pick({"0/1", "1/1", "25/1", "30000/1001", "2147483647/1"});
  const bool reverse = dice.one_in(4);
  name = concat(properties, " ", input_rate, " to ", per_second, " at ", reverse ? -speed : speed);

  const char* mode = seed % 2 == 0 ? "blend scene-threshold=1" : "repeat";
  Fixture fixture(on_backend(concat("cudainterp max-gap=1000000000 mode=", mode, " rate=", speed,
                                    " ", properties)),
                  concat("video/x-raw,framerate=", per_second, "/1"));
  Video video{"GRAY8", 4, 4};
  const auto send_caps = [&] {
    const CapsPtr caps(gst_caps_from_string((video.caps() + ",framerate=" + input_rate).c_str()));
    fixture.send(gst_event_new_caps(caps.get()));
  };
  send_caps();
  GstSegment segment = time_segment(0, reverse ? 200 * kHour : GST_CLOCK_TIME_NONE);
  segment.rate = reverse ? -1 : 1;
  send_segment(fixture, segment);

  // No input lasts longer than max-gap, and a break may end one and start another.
  interval = GST_SECOND / per_second;
  most_at_once = static_cast<std::size_t>(2 * (1.001 / speed * per_second + 1));
  GstClockTime time = 100 * kHour;
  for (int i = 0; i <= kInputs; ++i) {
    if (dice.one_in(20)) {
      ++video.width;
      send_caps();
    }
    if (dice.one_in(20)) fixture.send(gst_event_new_gap(time, kFrameTime));
    time += step_of(dice) * (reverse ? -1 : 1);
    if (i < kInputs) fixture.push(frame_near(video, i / 2 * 7, time, dice));
    const Shots& more = batches.emplace_back(i < kInputs ? fixture.take_shots() : fixture.finish());
    shots.insert(shots.end(), more.begin(), more.end());
  }

  if (reverse) std::ranges::reverse(shots);
  expect(
      !shots.empty() && counts_of(fixture)[0] == kInputs && counts_of(fixture)[1] == shots.size(),
      name);
}

TEST(outputs_rise_and_are_bounded) {
  const Run run(instance, "");
  for (const Shots& batch : run.batches) {
    expect(batch.size() <= run.most_at_once,
           concat(run.name, ": ", batch.size(), " outputs at once"));
  }
  GstClockTime end = 0;
  for (const Shot& shot : run.shots) {
    expect(shot.time >= end && shot.duration > 0 && shot.duration <= 2 * run.interval + 1,
           concat(run.name, ": ", shot.time, " for ", shot.duration, " after ", end));
    end = shot.time + shot.duration;
  }
}

TEST(a_cadence_changes_no_time) {
  const Run run(instance, "cadence=auto");
  const auto span_of = [](const Shot& shot) { return std::pair(shot.time, shot.duration); };
  expect(std::ranges::equal(run.shots, Run(instance, "").shots, {}, span_of, span_of), run.name);
}

TEST(filling_leaves_only_gaps_of_minutes) {
  const Run run(instance, instance % 3 == 0 ? "fill-gaps=true cadence=auto" : "fill-gaps=true");
  for (std::size_t i = 1; i < run.shots.size(); ++i) {
    const Shot& last = run.shots[i - 1];
    const auto gap = GST_CLOCK_DIFF(last.time + last.duration, run.shots[i].time);
    expect(gap == 0 || gap > 500 * GST_SECOND, concat(run.name, ": ", gap, " after ", last.time));
  }
}

}  // namespace

void add_interp_random_time_tests(TCase* tests) {
  tcase_add_loop_test(tests, outputs_rise_and_are_bounded, 0, 300);
  tcase_add_loop_test(tests, a_cadence_changes_no_time, 0, 100);
  tcase_add_loop_test(tests, filling_leaves_only_gaps_of_minutes, 0, 100);
}

}  // namespace cudafilters::test

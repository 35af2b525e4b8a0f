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

BufferPtr frame_near(const Video& video, GstClockTime time, Dice& dice) {
  BufferPtr frame = make_frame(video, dice.below(9));
  frame->pts = dice.one_in(12) ? dice.pick({GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE - 1}) : time;
  if (dice.one_in(4)) {
    frame->duration = dice.pick<GstClockTime>(
        {GST_CLOCK_TIME_NONE, 0, 1, GST_SECOND / 2, kHour, GST_CLOCK_TIME_NONE - 1});
  }
  if (dice.one_in(8)) GST_BUFFER_FLAG_SET(frame.get(), GST_BUFFER_FLAG_DISCONT);
  return frame;
}

TEST(outputs_rise_and_are_bounded) {
  Dice dice(instance);
  const guint per_second = dice.pick({1, 24, 50, 240});
  const double speed = dice.pick({0.25, 1.0, 1.0, 3.0});
  const std::string input_rate = dice.pick({"0/1", "1/1", "25/1", "30000/1001", "2147483647/1"});
  const bool reverse = dice.one_in(4);
  const std::string name = concat(input_rate, " to ", per_second, " at ", reverse ? -speed : speed);

  const char* mode = instance % 2 == 0 ? "blend scene-threshold=1" : "repeat";
  Fixture fixture(on_backend(concat("cudainterp max-gap=1000000000 mode=", mode, " rate=", speed)),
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
  const auto most_outputs = static_cast<std::size_t>(2 * (1.001 / speed * per_second + 1));
  Shots shots;
  GstClockTime time = 100 * kHour;
  for (int i = 0; i <= kInputs; ++i) {
    if (dice.one_in(20)) {
      ++video.width;
      send_caps();
    }
    if (dice.one_in(20)) fixture.send(gst_event_new_gap(time, kFrameTime));
    time += step_of(dice) * (reverse ? -1 : 1);
    if (i < kInputs) fixture.push(frame_near(video, time, dice));
    const Shots more = i < kInputs ? fixture.take_shots() : fixture.finish();
    expect(more.size() <= most_outputs, concat(name, ": ", more.size(), " outputs at once"));
    shots.insert(shots.end(), more.begin(), more.end());
  }

  if (reverse) std::ranges::reverse(shots);
  expect(
      !shots.empty() && counts_of(fixture)[0] == kInputs && counts_of(fixture)[1] == shots.size(),
      name);
  const GstClockTime longest = 2 * GST_SECOND / per_second;
  GstClockTime end = 0;
  for (const Shot& shot : shots) {
    expect(shot.time >= end && shot.duration > 0 && shot.duration <= longest,
           concat(name, ": ", shot.time, " for ", shot.duration, " after ", end));
    end = shot.time + shot.duration;
  }
}

}  // namespace

void add_interp_random_time_tests(TCase* tests) {
  tcase_add_loop_test(tests, outputs_rise_and_are_bounded, 0, 300);
}

}  // namespace cudafilters::test

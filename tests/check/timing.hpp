// For tests of when frames fall.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "gst/util/segment.hpp"
#include "tests/check/fixture.hpp"

namespace cudafilters::test {

inline constexpr const char* kDoubleRate = "video/x-raw,framerate=50/1";

inline std::vector<GstClockTime> half_frames(const Shots& shots) {
  std::vector<GstClockTime> times;
  for (const Shot& shot : shots) times.push_back(2 * shot.time / kFrameTime);
  return times;
}

/// Times and durations.
using Gaps = std::vector<std::pair<GstClockTime, GstClockTime>>;

inline Gaps gaps_of(const Fixture& fixture) {
  Gaps gaps;
  while (const MiniObjectPtr<GstEvent> event{gst_harness_try_pull_event(fixture.harness())}) {
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_GAP) continue;
    auto& [time, duration] = gaps.emplace_back();
    gst_event_parse_gap(event.get(), &time, &duration);
  }
  return gaps;
}

/// A frame whose picture and time are chosen apart.
inline BufferPtr frame_at(int picture, GstClockTime time, GstClockTime duration = kFrameTime) {
  BufferPtr frame = make_frame({}, picture);
  frame->pts = time;
  frame->duration = duration;
  return frame;
}

inline Samples picture(int index) {
  return samples_of(make_frame({}, index).get(), Video().info());
}

/// In, out, drop, duplicate and interpolated.
using Counts = std::array<guint64, 5>;

inline Counts counts_of(const Fixture& fixture) {
  Counts counts{};
  auto& [in, out, drop, duplicate, interpolated] = counts;
  g_object_get(fixture.element(), "in", &in, "out", &out, "drop", &drop, "duplicate", &duplicate,
               "interpolated", &interpolated, nullptr);
  return counts;
}

inline GstSegment time_segment(GstClockTime start, GstClockTime stop, GstClockTime base = 0) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = start;
  segment.stop = stop;
  segment.base = base;
  return segment;
}

inline void send_segment(const Fixture& fixture, const GstSegment& segment) {
  fixture.send(gst_event_new_segment(&segment));
}

inline GstSegment output_segment(const Fixture& fixture) {
  return segment_of(
      EventPtr(gst_pad_get_sticky_event(fixture.harness()->sinkpad, GST_EVENT_SEGMENT, 0)).get());
}

inline bool tile(const Shots& shots, GstClockTime start, GstClockTime stop) {
  for (const Shot& shot : shots) {
    if (shot.time != start) return false;
    start += shot.duration;
  }
  return start == stop;
}

}  // namespace cudafilters::test

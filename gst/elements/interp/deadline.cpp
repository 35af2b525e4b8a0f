#include "gst/elements/interp/deadline.hpp"

namespace cudafilters {

bool Deadline::take_report(GstEvent* qos) {
  constexpr GstClockTimeDiff kFarBehind = GST_SECOND / 2;
  double proportion = 1;
  GstClockTimeDiff lateness = 0;
  GstClockTime time = 0;
  gst_event_parse_qos(qos, nullptr, &proportion, &lateness, &time);
  proportion_ = proportion;
  earliest_ = GST_CLOCK_TIME_IS_VALID(time) ? time + lateness : time;
  return lateness < kFarBehind;
}

bool Deadline::rules_out(GstBaseTransform* transform, Schedule::Span output, guint64 sent,
                         guint64 dropped) const {
  const GstSegment* segment = &transform->segment;
  const GstClockTime earliest = earliest_;
  if (!GST_CLOCK_TIME_IS_VALID(earliest) || segment->format != GST_FORMAT_TIME ||
      gst_base_transform_is_qos_enabled(transform) == FALSE) {
    return false;
  }
  const GstClockTime running = gst_segment_to_running_time(segment, GST_FORMAT_TIME, output.time);
  if (running >= earliest) return false;

  GstMessage* message =
      gst_message_new_qos(GST_OBJECT(transform), FALSE, running,
                          gst_segment_to_stream_time(segment, GST_FORMAT_TIME, output.time),
                          output.time, output.duration);
  gst_message_set_qos_values(message, GST_CLOCK_DIFF(running, earliest), proportion_, 1'000'000);
  gst_message_set_qos_stats(message, GST_FORMAT_BUFFERS, sent, dropped + 1);
  gst_element_post_message(GST_ELEMENT(transform), message);
  return true;
}

}  // namespace cudafilters

#include "gst/elements/interp/retimer.hpp"

#include <algorithm>
#include <cmath>

#include "gst/util/segment.hpp"

namespace cudafilters {
namespace {

// A long double holds every time exactly, so a rate of 1 changes none.
gint64 nearest_time(long double time) {
  return std::llround(std::clamp<long double>(time, -kLatestTime, kLatestTime));
}

/// In seeks and queries -1 is no time.
gint64 divided(gint64 time, long double rate) {
  return time == -1 ? time : nearest_time(time / rate);
}

EventPtr in_place_of(const EventPtr& original, GstEvent* event) {
  gst_event_set_seqnum(event, gst_event_get_seqnum(original.get()));
  gst_event_set_running_time_offset(event, gst_event_get_running_time_offset(original.get()));
  return EventPtr(event);
}

EventPtr seek_in_input(EventPtr event, double rate) {
  double speed = 1;
  GstFormat format = GST_FORMAT_UNDEFINED;
  GstSeekFlags flags{};
  GstSeekType start_type{};
  GstSeekType stop_type{};
  gint64 start = 0;
  gint64 stop = 0;
  gst_event_parse_seek(event.get(), &speed, &format, &flags, &start_type, &start, &stop_type,
                       &stop);
  if (format != GST_FORMAT_TIME) return event;

  GstClockTime interval = 0;
  gst_event_parse_seek_trickmode_interval(event.get(), &interval);
  const long double inverse = 1.0L / rate;
  GstEvent* seek = gst_event_new_seek(speed, format, flags, start_type, divided(start, inverse),
                                      stop_type, divided(stop, inverse));
  gst_event_set_seek_trickmode_interval(seek, divided(static_cast<gint64>(interval), inverse));
  return in_place_of(event, seek);
}

}  // namespace

GstClockTime Retimer::Line::operator()(GstClockTime time) const {
  if (!known(time)) return GST_CLOCK_TIME_NONE;
  return std::max<gint64>(nearest_time(to + (static_cast<long double>(time) - from) / rate), 0);
}

Retimer::Line Retimer::Line::bent_at(GstClockTime time, double new_rate) const {
  return new_rate == rate || !known(time) ? Line{from, to, new_rate}
                                          : Line{time, (*this)(time), new_rate};
}

void Retimer::reset() {
  gst_segment_init(&input_, GST_FORMAT_UNDEFINED);
  output_ = input_;
  positions_ = {};
  last_input_ = 0;
  const std::scoped_lock lock(mutex_);
  running_times_ = {};
}

EventPtr Retimer::change_rate(double rate) {
  // In reverse a slower rate could run out of time before the segment's start.
  if (rate == positions_.rate || input_.rate < 0) return nullptr;
  // The next output may fall just before the last input.
  const GstClockTime slack = length(kRounding);
  positions_ = positions_.bent_at(last_input_, rate);
  if (input_.format != GST_FORMAT_TIME) return nullptr;

  bend_running_times(gst_segment_to_running_time(&input_, GST_FORMAT_TIME, last_input_), rate);
  const GstClockTime bend = positions_(last_input_);
  const GstClockTime shown =
      length(gst_segment_to_stream_time(&input_, GST_FORMAT_TIME, last_input_));
  const GstClockTime lead = std::min({slack, shown, bend - output_.start});
  const GstClockTime base = gst_segment_to_running_time(&output_, GST_FORMAT_TIME, bend - lead);
  if (known(base) && known(shown)) {
    output_.start = output_.position = bend - lead;
    output_.time = shown - lead;
    output_.base = base;
    output_.offset = 0;
  }
  output_.stop = positions_(input_.stop);
  output_.duration = length(input_.duration);
  return segment_event();
}

GstClockTime Retimer::input_time(GstClockTime time) {
  if (known(time)) last_input_ = std::max(last_input_, std::min(time, input_.stop));
  return positions_(time);
}

GstClockTime Retimer::length(GstClockTime length) const { return Line{.rate = rate()}(length); }

bool Retimer::begins_segment(GstEvent* event) const {
  return GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT && !continues(input_, segment_of(event));
}

EventPtr Retimer::pass_downstream(EventPtr event, double rate) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_STOP) reset();
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT) {
    segment_number_ = gst_event_get_seqnum(event.get());
    take_segment(segment_of(event.get()), rate);
    return in_place_of(event, segment_event().release());
  }
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_GAP) {
    GstClockTime time = 0;
    GstClockTime duration = 0;
    GstGapFlags flags{};
    gst_event_parse_gap(event.get(), &time, &duration);
    gst_event_parse_gap_flags(event.get(), &flags);
    if (!known(time)) return event;
    GstEvent* gap = gst_event_new_gap(input_time(time), length(duration));
    gst_event_set_gap_flags(gap, flags);
    return in_place_of(event, gap);
  }
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEGMENT_DONE) {
    GstFormat format = GST_FORMAT_UNDEFINED;
    gint64 position = 0;
    gst_event_parse_segment_done(event.get(), &format, &position);
    if (format != GST_FORMAT_TIME) return event;
    return in_place_of(event, gst_event_new_segment_done(format, divided(position, this->rate())));
  }
  return event;
}

EventPtr Retimer::pass_upstream(EventPtr event, double rate) const {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEEK) return seek_in_input(std::move(event), rate);
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_QOS) return event;

  GstQOSType type{};
  double proportion = 1;
  GstClockTimeDiff lateness = 0;
  GstClockTime time = 0;
  gst_event_parse_qos(event.get(), &type, &proportion, &lateness, &time);
  if (!known(time)) return event;
  const std::scoped_lock lock(mutex_);
  const Line back = running_times_.inverse();
  time = back(time);
  lateness = std::max(divided(lateness, back.rate), -static_cast<gint64>(time));
  // The time that was parsed already includes the pads' offsets.
  GstEvent* report = gst_event_new_qos(type, proportion, lateness, time);
  gst_event_set_seqnum(report, gst_event_get_seqnum(event.get()));
  return EventPtr(report);
}

bool Retimer::answer(GstQuery* query, GstPad* sink, double rate) {
  const GstQueryType type = GST_QUERY_TYPE(query);
  const bool about_times =
      type == GST_QUERY_POSITION || type == GST_QUERY_DURATION || type == GST_QUERY_SEEKING;
  if (rate == 1 || !about_times || gst_pad_peer_query(sink, query) == FALSE) return false;

  GstFormat format = GST_FORMAT_UNDEFINED;
  gint64 time = -1;
  const auto in_output = [&](gint64 value) {
    return format == GST_FORMAT_TIME ? divided(value, rate) : value;
  };
  if (type == GST_QUERY_POSITION) {
    gst_query_parse_position(query, &format, &time);
    gst_query_set_position(query, format, in_output(time));
  } else if (type == GST_QUERY_DURATION) {
    gst_query_parse_duration(query, &format, &time);
    gst_query_set_duration(query, format, in_output(time));
  } else {
    gboolean seekable = FALSE;
    gint64 end = -1;
    gst_query_parse_seeking(query, &format, &seekable, &time, &end);
    gst_query_set_seeking(query, format, seekable, in_output(time), in_output(end));
  }
  return true;
}

void Retimer::take_segment(const GstSegment& segment, double rate) {
  const bool goes_on = continues(input_, segment);
  input_ = segment;
  if (segment.format != GST_FORMAT_TIME) {
    output_ = segment;
    return;
  }
  if (!goes_on) {
    positions_ = {.rate = rate};
    last_input_ = segment.start;
    bend_running_times(segment.base, rate);
    output_ = segment;
    output_.start = positions_(segment.start);
    output_.time = length(segment.time);
    output_.offset = length(segment.offset);
    output_.base = running_times_(segment.base);
  }
  output_.stop = positions_(segment.stop);
  output_.position = positions_(segment.position);
  output_.duration = length(segment.duration);
}

void Retimer::bend_running_times(GstClockTime time, double rate) {
  const std::scoped_lock lock(mutex_);
  running_times_ = running_times_.bent_at(time, rate);
}

EventPtr Retimer::segment_event() const {
  EventPtr event(gst_event_new_segment(&output_));
  gst_event_set_seqnum(event.get(), segment_number_);
  return event;
}

}  // namespace cudafilters

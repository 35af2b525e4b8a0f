#pragma once

#include <mutex>
#include <optional>

#include "core/interp/schedule.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

/// Containers round timestamps to this.
inline constexpr GstClockTime kRounding = GST_MSECOND;

inline std::optional<Nanoseconds> known(GstClockTime time) {
  return time <= GstClockTime{kLatestTime} ? std::optional<Nanoseconds>(time) : std::nullopt;
}

/// Plays a stream at another `rate`: its times are divided on the way down, and multiplied on the
/// way up. `pass_upstream` may be called from any thread.
class Retimer {
 public:
  /// For a new stream, or after a flush.
  void reset();

  [[nodiscard]] double rate() const { return positions_.rate; }

  /// Changes the rate from the last input on, so that timestamps run on without a jump. Returns a
  /// segment whose stream time agrees with seeks and queries at the new rate.
  EventPtr change_rate(double rate);

  /// These pass on a time that is unknown.
  GstClockTime input_time(GstClockTime time);
  [[nodiscard]] GstClockTime length(GstClockTime length) const;

  /// The output's segment.
  [[nodiscard]] const GstSegment& segment() const { return output_; }

  /// Whether `event` is a segment that does more than move the stop of this one.
  [[nodiscard]] bool begins_segment(GstEvent* event) const;

  /// A new segment starts with `rate`.
  EventPtr pass_downstream(EventPtr event, double rate);
  [[nodiscard]] EventPtr pass_upstream(EventPtr event, double rate) const;

  /// Answers a query about the stream's times from the peer of `sink`, if it is one.
  static bool answer(GstQuery* query, GstPad* sink, double rate);

 private:
  /// A straight line from input times to output times.
  struct Line {
    [[nodiscard]] GstClockTime operator()(GstClockTime time) const;
    [[nodiscard]] Line inverse() const { return {to, from, 1 / rate}; }
    [[nodiscard]] Line bent_at(GstClockTime time, double new_rate) const;

    GstClockTime from = 0;
    GstClockTime to = 0;
    double rate = 1;
  };

  void take_segment(const GstSegment& segment, double rate);
  void bend_running_times(GstClockTime time, double rate);
  [[nodiscard]] EventPtr segment_event() const;

  GstSegment input_{};
  GstSegment output_{};
  guint32 segment_number_ = GST_SEQNUM_INVALID;
  GstClockTime last_input_ = 0;
  Line positions_;
  mutable std::mutex mutex_;
  Line running_times_;  ///< Under the mutex.
};

}  // namespace cudafilters

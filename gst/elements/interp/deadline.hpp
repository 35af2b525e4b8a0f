#pragma once

#include <gst/base/gstbasetransform.h>

#include <atomic>

#include "core/interp/schedule.hpp"

namespace cudafilters {

/// Quality of service for an element that leaves out late outputs and keeps all its inputs.
class Deadline {
 public:
  /// From any thread. Says whether leaving out outputs is enough, so that upstream need not know.
  bool take_report(GstEvent* qos);
  void reset() { earliest_ = GST_CLOCK_TIME_NONE; }

  /// Whether `output` would be too late. If so, that is posted with the counts of those before it.
  bool rules_out(GstBaseTransform* transform, Schedule::Span output, guint64 sent,
                 guint64 dropped) const;

 private:
  std::atomic<GstClockTime> earliest_ = GST_CLOCK_TIME_NONE;  ///< A running time.
  std::atomic<double> proportion_ = 1;
};

}  // namespace cudafilters

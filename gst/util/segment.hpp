#pragma once

#include <gst/gst.h>

namespace cudafilters {

inline const GstSegment& segment_of(GstEvent* event) {
  const GstSegment* segment = nullptr;
  gst_event_parse_segment(event, &segment);
  return *segment;
}

/// Whether `next` only updates the end of `current`, so that its frames go on from those before.
inline bool continues(GstSegment current, const GstSegment& next) {
  current.position = next.position;
  current.duration = next.duration;
  // In reverse, running times count from the stop.
  if (next.rate > 0) current.stop = next.stop;
  return gst_segment_is_equal(&current, &next) != FALSE;
}

}  // namespace cudafilters

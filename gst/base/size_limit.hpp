#pragma once

#include <gst/gst.h>

#include <atomic>
#include <cstdint>

namespace cudafilters {

/// Caps refuse frames beyond the limit, and GStreamer's error for that names no cause. This posts
/// one that does: gst-launch-1.0 would quit before it printed a warning.
class SizeLimit {
 public:
  /// For any query that the sink pad has answered, from any thread.
  void explain(GstElement* element, GstQuery* query);

  void reset() { explained_ = 0; }

 private:
  /// One negotiation asks many times.
  std::atomic<std::uint64_t> explained_ = 0;
};

}  // namespace cudafilters

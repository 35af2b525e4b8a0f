#pragma once

#include <gst/gst.h>

#include <atomic>

#include "core/image/image.hpp"
#include "core/util/immovable.hpp"

namespace cudafilters {

/// Caps refuse frames beyond the limit, and GStreamer's error for that names no cause. This posts
/// one that does, when such frames really come. A query alone may be a harmless question.
class SizeLimit : Immovable {
 public:
  /// Watches the caps that are sent to `sink`, which outlives all use of this.
  explicit SizeLimit(GstPad* sink);

  /// For any query that the pad has answered, from any thread.
  void note_answer(GstQuery* query);

  /// For a stop. Most elements ask before they send caps, and give up on our answer. That has
  /// happened if we refused the size of a stream in the pipeline, and no caps have come since.
  void explain_failure();

 private:
  void check_caps(const GstCaps* caps);
  void explain(Size size);

  GstPad* sink_;
  std::atomic<Size> refused_;
  std::atomic<Size> explained_;
};

}  // namespace cudafilters

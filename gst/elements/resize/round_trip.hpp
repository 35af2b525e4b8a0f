// An original that rides along with its resized frame, and comes back with the boxes found there.
#pragma once

#include "gst/memory/frame.hpp"
#include "gst/meta/source.hpp"

namespace cudafilters {

/// Lets `frame`, which came with `caps`, ride along with `result`.
void keep_source(Frame frame, const GstCaps* caps, const Placement& placement, Size resized,
                 GstBuffer* result);

/// The output's caps when originals are put out. Only the frame rate is the input's.
class RestoredCaps {
 public:
  static void widen(GstStructure* caps);

  /// Says whether the original of `buffer` has other caps than the last.
  bool look_at(GstBuffer* buffer);

  /// Until then, any caps will do.
  [[nodiscard]] bool known() const { return original_ != nullptr; }

  /// Throws if none of `candidates` fits.
  [[nodiscard]] CapsPtr choose(CapsPtr candidates) const;

 private:
  CapsPtr original_;
};

/// The original, with the times and boxes of `resized`. Throws if that has changed its size.
Frame restore(Source source, const Frame& resized);

}  // namespace cudafilters

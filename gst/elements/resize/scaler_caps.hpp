// The caps of an element that scales, rotates and converts.
#pragma once

#include <gst/video/video.h>

#include "core/resize/placement.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

/// What decides the output's caps, besides the input's.
struct Framing {
  Size source;  ///< The part of the input that is used.
  Orientation orientation;
  Fit fit = Fit::Auto;
  int size_multiple = 1;

  /// Whether flipping the picture puts its even rows on odd ones.
  [[nodiscard]] bool swaps_row_parity() const {
    return orientation.reverses_y && source.height % 2 == 0;
  }
  bool operator==(const Framing&) const = default;
};

void widen_scaler_caps(GstStructure* caps);

/// `caps` from one pad, followed by what a conversion adds on the other.
CapsPtr with_conversions(CapsPtr caps);

/// Says whether `size_multiple` changed a side.
bool fixate_scaler_caps(const GstCaps* input, const Framing& framing, GstStructure* output);

}  // namespace cudafilters

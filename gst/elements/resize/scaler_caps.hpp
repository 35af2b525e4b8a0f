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
  bool square_pixels = false;

  /// Whether flipping the picture puts its even rows on odd ones.
  [[nodiscard]] bool swaps_row_parity() const {
    return orientation.reverses_y && source.height % 2 == 0;
  }
  bool operator==(const Framing&) const = default;
};

void widen_scaler_caps(GstStructure* caps);

/// `caps` from the pad of `direction`, followed by what a conversion adds on the other pad.
CapsPtr with_conversions(GstPadDirection direction, CapsPtr caps);

/// Those of `candidates` that lose the least: the input's own format, or else its kind of colour
/// and its alpha.
CapsPtr least_converted(const GstCaps* input, CapsPtr candidates);

void fixate_scaler_caps(const GstVideoInfo& input, const Framing& framing, GstStructure* output);

}  // namespace cudafilters

// Which format and colorimetry a conversion makes, where downstream leaves a choice.
#pragma once

#include "gst/util/handles.hpp"

namespace cudafilters {

/// JPEG has one colorimetry, but its encoders take any and write the levels as they are. If `pad`
/// leads to one, this leaves those of `candidates` that it writes right.
CapsPtr fit_for_encoder(GstPad* pad, CapsPtr candidates);

/// Those of `candidates` in the format that loses the least of `input`.
CapsPtr least_converted(const GstCaps* input, CapsPtr candidates);

/// Names colorimetry, chroma site and HDR fields, for an output whose format and size are fixed.
void fixate_color(const GstCaps* input, GstStructure* output);

}  // namespace cudafilters

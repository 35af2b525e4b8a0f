// The vector loops of a conversion. They work on rows of floats, one for each channel.
#pragma once

#include <array>

#include "core/color/conversion.hpp"

namespace cudafilters::cpu {

/// Rows have room for this many floats before their first and after their last.
inline constexpr int kRowMargin = 48;

using ChannelRows = std::array<float*, kMaxChannels>;

/// `rows` has one for each channel of the plane.
void load_channels(const Plane& plane, int y, float* const* rows);
void deinterleave(const float* pixels, int channels, int width, float* const* rows);

/// Rounds half up and saturates.
void store_channels(const float* const* rows, const Plane& plane, int y);

/// From the inputs to the outputs, in place.
void map_pixels(const Conversion& conversion, const ChannelRows& rows, int width);

/// Horizontally.
void upsample_row(const ChromaFilter& filter, const float* source, float* target);
void subsample_row(const ChromaFilter& filter, const float* source, float* target);

}  // namespace cudafilters::cpu

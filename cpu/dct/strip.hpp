// Quantisation of a row of blocks, one in each lane of a vector.
#pragma once

#include <cstdint>
#include <vector>

#include "core/dct/quantizer.hpp"

namespace cudafilters::cpu {

/// Eight rows of one channel, as long as whole vectors of blocks.
using Strip = DctRow<std::vector<std::uint16_t>>;

inline constexpr int kStripPixelsAtOnce = 16 * kDctSide;

/// Replaces levels by their quantised levels, from 0 to `max_level`.
void quantize_strip(Strip& strip, const Quantizer& quantizer, int max_level);

/// Replaces levels by the bits of their signed coefficients.
void encode_strip(Strip& strip, const Quantizer& quantizer);

}  // namespace cudafilters::cpu

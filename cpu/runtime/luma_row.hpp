#pragma once

#include <cstdint>

#include "core/image/luma.hpp"

namespace cudafilters::cpu {

/// Writes a level for each pixel of row `y`.
void read_luma_row(const Luma& luma, int y, std::uint16_t* levels);

}  // namespace cudafilters::cpu

#pragma once

#include <vector>

#include "core/flow/level.hpp"
#include "core/memory/block_pool.hpp"

namespace cudafilters {

/// The luma of one frame at halving sizes. It serves both pairs that the frame is in.
struct Pyramid {
  std::vector<Level> levels;  ///< Finest first.
  int shift = 0;              ///< A pixel of the finest level is 2^shift of the frame's a side.
  int depth = 8;              ///< The bits of the frame's levels that fill the range of 0 to 255.
};

/// The `shift` at which the finest level has at most as many pixels as `finest`.
int pyramid_shift(Size frame, Size finest);

/// One that is still to be built.
Leased<Pyramid> lease_pyramid(BlockPool& memory, Size frame, int shift, int depth);

}  // namespace cudafilters

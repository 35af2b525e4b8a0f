// Denoising of one tile of one channel; see core/dct/sliding.hpp.
#pragma once

#include "core/dct/denoise.hpp"
#include "core/image/image.hpp"

namespace cudafilters::cpu {

/// The columns of blocks that slide together. Their state fits the first-level cache.
inline constexpr int kTileLanes = 64;

struct DenoiseTile {
  const Plane& source;
  const Plane& target;
  int channel;
  const Shrinkage& shrinkage;
  int shifts;

  // In groups. The tile finishes as many in a row as it has lanes beyond the overlap.
  int left;
  int top;
  int bottom;
};

void denoise_tile(const DenoiseTile& tile);

}  // namespace cudafilters::cpu

#pragma once

#include "cuda/label/forest.hpp"

namespace cudafilters::cuda {

using ForestKernel = void (*)(Forest);

/// Fills in the forest's sums, with a block of `kTileWords` threads for each tile.
ForestKernel measuring_kernel(bool by_level);

/// The same for its shapes.
ForestKernel shape_kernel();

}  // namespace cudafilters::cuda

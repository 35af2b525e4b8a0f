#pragma once

#include "core/morph/morphology.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

/// `mask` is packed, and `target` is any plane of bytes. The chain is not empty.
void run_mask_chain(Workspace& workspace, const Plane& mask, MorphChain chain,
                    StructuringElement element, const Plane& target);

}  // namespace cudafilters::cuda

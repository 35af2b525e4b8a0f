#pragma once

#include "core/separable/passes.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

/// The last step up a pyramid, in about the time that writing takes. Removes the passes that it
/// takes.
void expand_to_levels(Workspace& workspace, Round& round);

}  // namespace cudafilters::cuda

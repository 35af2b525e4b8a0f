#pragma once

#include "core/flow/operator.hpp"

namespace cudafilters {

/// The bits that the picture's levels fill. Cameras and instruments put 10 to 14 into GRAY16_LE,
/// and all that is judged in levels would take that for black. Only for that format does the host
/// wait.
int significant_depth(FlowOperator& estimator, const Picture& picture);

}  // namespace cudafilters

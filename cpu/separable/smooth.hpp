// The common blur of 8-bit samples in 16-bit fixed point, which has twice the lanes of floats.
#pragma once

#include "core/separable/passes.hpp"

namespace cudafilters::cpu {

/// Whether both axes are short, symmetric averages, from bytes straight to bytes.
bool is_smoothing(const Pass& pass);

/// Within 0.3 of a level before it rounds.
void smooth(const Pass& pass);

}  // namespace cudafilters::cpu

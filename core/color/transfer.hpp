// The transfer functions and the tone curve, in double precision.
#pragma once

#include "core/color/color_space.hpp"

namespace cudafilters {

/// Between a signal and light, both from 0 to 1. For HLG that is the light of the scene.
double decode(Transfer transfer, double signal);
double encode(Transfer transfer, double light);

/// Rolls light off from `source_peak` to `target_peak`, all in cd/m², as in ITU-R BT.2390. Black
/// stays.
double bt2390_eetf(double light, double source_peak, double target_peak);

}  // namespace cudafilters

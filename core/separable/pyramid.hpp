// A wide blur has almost no detail left, so it can be computed at a lower resolution.
//
// Each level has a quarter of the samples of the one above. The way down and the way up both go
// through four boxes of four samples: a cubic spline, whose weights are exact in any float type.
#pragma once

#include <vector>

#include "core/separable/plan.hpp"

namespace cudafilters {

inline constexpr int kLevelStep = 4;

/// One axis: centred `weights` run `levels` below an axis of `size` samples.
struct Descent {
  int size;
  int levels;
  std::vector<double> weights;
};

/// The blur that the way down and up adds, as a variance in samples of the lowest level.
double added_variance(int levels);

/// Replicates the edges of the full-size plane exactly.
std::vector<Stage> pyramid_stages(const Descent& x, const Descent& y);

}  // namespace cudafilters

// A wide blur has almost no detail left, so it can be computed at a lower resolution.
//
// Each level has a quarter of the samples of the one above. The way down and the way up both go
// through four boxes of four samples: a cubic spline, whose weights are exact in any float type.
#pragma once

#include <array>
#include <vector>

#include "core/separable/plan.hpp"

namespace cudafilters {

inline constexpr int kLevelStep = 4;
inline constexpr int kTapsDown = 13;
inline constexpr int kTapsUp = ceil_div(kTapsDown, kLevelStep);

CF_PORTABLE constexpr float weight_down(int tap) {
  constexpr std::array<float, kTapsDown> kSpline{1, 4, 10, 20, 31, 40, 44, 40, 31, 20, 10, 4, 1};
  return tap < kTapsDown ? kSpline[tap] / 256 : 0;
}

/// Output `kLevelStep * j + phase` reads the lower level from sample j on.
CF_PORTABLE constexpr float weight_up(int phase, int tap) {
  return kLevelStep * weight_down(phase + kTapsDown - 1 - kLevelStep * tap);
}

/// Whether they are those of such a step. No other taps have their shapes.
inline bool goes_down(const Taps& taps) { return taps.shape.advance == kLevelStep; }
inline bool goes_up(const Taps& taps) {
  return taps.shape.period == kLevelStep && taps.shape.advance == 1;
}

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

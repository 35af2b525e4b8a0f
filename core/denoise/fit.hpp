// How much of a known pattern there is in noisy values.
#pragma once

#include "core/dct/transform.hpp"
#include "core/flow/grid.hpp"

namespace cudafilters {

/// The sums of a least-squares fit.
struct alignas(8) Fit {
  float product = 0;
  float energy = 0;  ///< Of the pattern.

  /// From -1 to 1, and none unless it is `deviations` beyond chance. The noise's variance is 1.
  [[nodiscard]] CF_PORTABLE float amount(float deviations) const {
    const float by_chance = squared(deviations) * energy;
    if (squared(product) <= by_chance) return 0;
    return clamp(product / energy, -1.0F, 1.0F) * (1 - by_chance / squared(product));
  }
};

/// A picture that shifts by a part of a pixel changes by a multiple of this.
CF_PORTABLE Vec2 gradient_in(const DctBlock<float>& block, int x, int y) {
  constexpr int kLast = kDctSide - 1;
  const auto weight = [](int i) { return i == 0 || i == kLast ? 1 : 0.5F; };
  return {(block[y][clamp(x + 1, 0, kLast)] - block[y][clamp(x - 1, 0, kLast)]) * weight(x),
          (block[clamp(y + 1, 0, kLast)][x] - block[clamp(y - 1, 0, kLast)][x]) * weight(y)};
}

/// Of `values` to the horizontal gradient of `picture`, and to the vertical.
CF_PORTABLE Pair<Fit> fit_shift(const DctBlock<float>& values, const DctBlock<float>& picture) {
  Pair<Fit> fits;
  CF_UNROLL
  for (int y = 0; y < kDctSide; ++y) {
    CF_UNROLL
    for (int x = 0; x < kDctSide; ++x) {
      const Vec2 gradient = gradient_in(picture, x, y);
      fits[0].product += gradient.x * values[y][x];
      fits[0].energy += squared(gradient.x);
      fits[1].product += gradient.y * values[y][x];
      fits[1].energy += squared(gradient.y);
    }
  }
  return fits;
}

}  // namespace cudafilters

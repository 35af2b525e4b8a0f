// A spark or a drop of rain has a few pixels in one frame. In a stack it is spread over all
// frequencies of space and time, too thinly to be kept, but in the residual it stands out.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/denoise/noise_curve.hpp"
#include "core/denoise/residual.hpp"

namespace cudafilters {

class SpeckFinder {
 public:
  /// It finds none.
  SpeckFinder() = default;

  /// For a residual whose unit is the greatest deviation of `noise`.
  explicit SpeckFinder(const NoiseCurve& noise) {
    // Most of what the binomial filter passes is in the low band.
    const float deviation =
        kFilterLength * PlaneResidual::kStepsPerSigma * mix(1.0F, noise.low_gain, 0.7F);
    least_ = mix(3.1F, 2.4F, noise.weakness) * deviation;
  }

  /// In the residual's steps.
  [[nodiscard]] CF_PORTABLE float at(const Bordered<std::int16_t>& steps, int x, int y) const {
    const auto in_column = [&](int i) {
      return steps(i, y - 1) + 2 * steps(i, y) + steps(i, y + 1);
    };
    const auto sum = static_cast<float>(in_column(x - 1) + 2 * in_column(x) + in_column(x + 1));
    if (std::abs(sum) <= least_) return 0;
    // The filter has flattened the speck.
    constexpr float kGain = 0.15F;
    return kGain * (sum - squared(least_) / sum);
  }

 private:
  static constexpr float kFilterLength = 6;  ///< The root of the sum of its squared taps.

  float least_ = std::numeric_limits<float>::infinity();
};

using SpeckFinders = std::array<SpeckFinder, kColors>;

}  // namespace cudafilters

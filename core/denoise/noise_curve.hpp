#pragma once

#include <algorithm>
#include <array>

#include "core/dct/opponent.hpp"
#include "core/flow/grid.hpp"

namespace cudafilters {

/// The deviation of a plane's noise, by the brightness of the picture at that place.
struct NoiseCurve {
  static constexpr int kShades = 8;
  static constexpr int kShadeLevels = 256 / kShades;

  static NoiseCurve flat(float sigma) {
    NoiseCurve curve;
    curve.sigmas.fill(sigma);
    return curve;
  }

  /// `brightness` is from 0 to 255.
  [[nodiscard]] CF_PORTABLE float at(int brightness) const {
    const int above_first =
        clamp(brightness - kShadeLevels / 2, 0, (kShades - 1) * kShadeLevels - 1);
    const int shade = above_first / kShadeLevels;
    return mix(sigmas[shade], sigmas[shade + 1],
               static_cast<float>(above_first % kShadeLevels) * (1.0F / kShadeLevels));
  }

  /// Never 0, so that nothing is divided by that.
  [[nodiscard]] CF_PORTABLE float variance_at(int brightness) const {
    return squared(at(brightness)) + 1e-6F;
  }

  [[nodiscard]] float greatest() const { return std::ranges::max(sigmas); }

  std::array<float, kShades> sigmas{};  ///< In the middle of each shade.

  /// How much stronger it is at the lowest frequencies, as after a codec or a scaler.
  float low_gain = 1;

  /// From 0 to 1. The weaker the noise, the more of a faint change is picture.
  float weakness = 0;
};

using NoiseCurves = std::array<NoiseCurve, kColors>;

}  // namespace cudafilters

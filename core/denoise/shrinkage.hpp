// What a stack's coefficients are judged by.
#pragma once

#include <array>
#include <cstdint>

#include "core/dct/transform.hpp"
#include "core/denoise/noise_curve.hpp"

namespace cudafilters {

enum class ShrinkRule : std::uint8_t {
  Threshold,
  PilotThreshold,  ///< Keeps more, since what a pilot has lost stays lost.
  Wiener,
};

/// What noise with a variance of 1 gives each coefficient of the unscaled transform, by horizontal
/// and then vertical frequency. Its deviation is `low_gain` at the lowest frequencies.
DctBlock<float> noise_powers(float low_gain);

/// What the inverse transform lacks.
DctBlock<float> inverse_gains();

/// By horizontal and then vertical frequency, with the transform's scale folded in.
struct StackShrinkage {
  /// For the mean along time, and for the changes. A threshold takes what has less power than this
  /// for noise, and a Wiener filter takes half of what has as much.
  std::array<DctBlock<float>, 2> limits{};
  DctBlock<float> gains{};
  DctRow<float> window{};  ///< A block counts less towards its edges.
};

StackShrinkage plan_shrinkage(ShrinkRule rule, const NoiseCurve& noise);

}  // namespace cudafilters

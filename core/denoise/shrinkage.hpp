// What a stack's coefficients are judged by.
#pragma once

#include <array>
#include <cstdint>

#include "core/dct/transform.hpp"

namespace cudafilters {

enum class ShrinkRule : std::uint8_t {
  Threshold,
  PilotThreshold,  ///< Keeps more, since what a pilot has lost stays lost.
  Wiener,
};

/// By horizontal and then vertical frequency, with the transform's scale folded in.
struct StackShrinkage {
  /// For the mean along time, and for the changes. A threshold takes what has less power than this
  /// for noise, and a Wiener filter takes half of what has as much.
  std::array<DctBlock<float>, 2> limits{};
  DctBlock<float> gains{};  ///< What the inverse transform lacks.
  DctRow<float> window{};   ///< A block counts less towards its edges.
};

/// For noise with a variance of 1, whose deviation is `low_gain` at the lowest frequencies.
StackShrinkage plan_shrinkage(ShrinkRule rule, float low_gain);

}  // namespace cudafilters

// The resampling of chroma to or from half the width, in a form that a conversion does on its way.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/separable/taps.hpp"

namespace cudafilters {

enum class ChromaStep : std::uint8_t { Upsample, Subsample };

/// Horizontal windows have fixed places, so that a kernel can keep its samples in registers.
template <ChromaStep Step>
struct ChromaWindow {
  static constexpr int kTaps = Step == ChromaStep::Upsample ? 4 : 8;

  CF_PORTABLE static constexpr int first(int output) {
    return Step == ChromaStep::Upsample ? (output + 1) / 2 - 2 : 2 * output - 3;
  }
};

/// Only so many pixels at either end of a row have weights of their own.
inline constexpr int kChromaEdge = 8;

struct ChromaFilter {
  ChromaStep step;

  /// Both list every output. Samples beyond the edges have no weight, and `x` has zeros for
  /// `kChromaEdge` further outputs.
  SharedTaps x;
  SharedTaps y;  ///< One tap, or as many as `x`.

  /// The weights of the other outputs in a row: to upsample, for the even and then for the odd.
  std::array<float, 8> inner{};
};

/// Empty if the taps do not fit those windows.
std::optional<ChromaFilter> plan_chroma(ChromaStep step, const Taps& x, const Taps& y);

}  // namespace cudafilters

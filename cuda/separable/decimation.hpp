// Taps that shrink an axis by a whole ratio, so that all outputs have the same weights.
#pragma once

#include <array>
#include <optional>

#include "core/separable/pyramid.hpp"

namespace cudafilters::cuda {

/// Output i reads `taps` inputs, from `step * i + first` on.
struct Footprint {
  int step;
  int first;
  int taps;

  /// Down a pyramid, with its weights and with the edge repeated. Otherwise inputs beyond the edge
  /// are left out, and the others count for more.
  bool descends;
};

/// Halving by area, halving by up to a cubic, and the way down a pyramid. Lanczos has too many taps
/// to gain on the tensor cores.
inline constexpr auto kFootprints = std::to_array<Footprint>(
    {{2, 0, 2, false}, {2, -3, 8, false}, {kLevelStep, 1 - kTapsDown, kTapsDown, true}});

/// The outputs at each end that can lack inputs.
inline constexpr int kEdgeOutputs = 2;

struct Decimation {
  /// Empty if the taps do not have that footprint.
  static std::optional<Decimation> of(const Taps& taps, Footprint footprint);

  [[nodiscard]] CF_PORTABLE float factor_at(int output, int outputs) const {
    if (output < kEdgeOutputs) return head[output];
    return output >= outputs - kEdgeOutputs ? tail[output - (outputs - kEdgeOutputs)] : 1;
  }

  std::array<float, kFootprints[1].taps> weights{};  ///< Unless it descends.

  // The factors that make up for missing inputs.
  std::array<float, kEdgeOutputs> head{1, 1};
  std::array<float, kEdgeOutputs> tail{1, 1};
};

}  // namespace cudafilters::cuda

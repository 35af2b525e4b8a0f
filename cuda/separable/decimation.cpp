#include "cuda/separable/decimation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cudafilters::cuda {
namespace {

using Weights = decltype(Decimation::weights);

/// Empty if the output reads beyond the footprint, or beyond the edge.
std::optional<Weights> weights_within(const TapTable& taps, Footprint footprint, int output) {
  Weights weights{};
  for (int k = 0; k < taps.shape.count; ++k) {
    const float weight = taps.weights_of(output)[k];
    if (weight == 0) continue;
    const int input = taps.first_input(output) + k;
    const int place = input - (footprint.step * output + footprint.first);
    if (place < 0 || place >= footprint.taps || input != taps.shape.source_index(input)) return {};
    weights[place] = weight;
  }
  return weights;
}

Weights cut_at_edges(Weights weights, Footprint footprint, int output, int inputs) {
  for (int k = 0; k < footprint.taps; ++k) {
    const int input = footprint.step * output + footprint.first + k;
    if (input < 0 || input >= inputs) weights[k] = 0;
  }
  return weights;
}

std::optional<Decimation> renormalizing(const Taps& taps, Footprint footprint) {
  const int inputs = taps.shape.in_size;
  const int outputs = taps.shape.out_size;
  if (inputs != footprint.step * outputs || outputs <= 2 * kEdgeOutputs) return {};
  const std::optional<Weights> inner = weights_within(taps.table(), footprint, outputs / 2);
  if (!inner) return {};

  Decimation result{.weights = *inner};
  const auto factor_for = [&](int output) {
    const Weights left = cut_at_edges(*inner, footprint, output, inputs);
    return 1 / std::reduce(left.begin(), left.end());
  };
  for (int i = 0; i < kEdgeOutputs; ++i) {
    result.head[i] = factor_for(i);
    result.tail[i] = factor_for(outputs - kEdgeOutputs + i);
  }
  for (int output = 0; output < outputs; ++output) {
    const auto matches = [factor = result.factor_at(output, outputs)](float wanted, float ours) {
      return std::abs(wanted - ours * factor) <= 0x1p-21F;
    };
    const std::optional<Weights> own = weights_within(taps.table(), footprint, output);
    if (!own ||
        !std::ranges::equal(*own, cut_at_edges(*inner, footprint, output, inputs), matches)) {
      return {};
    }
  }
  return result;
}

}  // namespace

std::optional<Decimation> Decimation::of(const Taps& taps, Footprint footprint) {
  if (!footprint.descends) return renormalizing(taps, footprint);
  return goes_down(taps) ? std::optional(Decimation{}) : std::nullopt;
}

}  // namespace cudafilters::cuda

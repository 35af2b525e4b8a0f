#include "core/separable/pyramid.hpp"

#include <algorithm>

namespace cudafilters {
namespace {

constexpr double kSplineVariance = 5;
constexpr int kReach = kTapsDown - 1;

// Sample j of the lower level covers 4 j - 12 to 4 j. The first and the last see nothing but the
// edges, so replicating them is the same as replicating the edges.
int size_below(int size) { return ceil_div(size - 1 + kReach, kLevelStep) + 1; }

SharedTaps taps_down(int size) {
  Taps taps{.shape = {.in_size = size,
                      .out_size = size_below(size),
                      .count = kTapsDown,
                      .advance = kLevelStep},
            .first = {-kReach},
            .weights = {}};
  for (int tap = 0; tap < kTapsDown; ++tap) taps.weights.push_back(weight_down(tap));
  return std::make_shared<Taps>(std::move(taps));
}

SharedTaps taps_up(int size) {
  Taps taps{.shape = {.in_size = size_below(size),
                      .out_size = size,
                      .count = kTapsUp,
                      .period = kLevelStep},
            .first = std::vector(kLevelStep, 0),
            .weights = {}};
  for (int phase = 0; phase < kLevelStep; ++phase) {
    for (int tap = 0; tap < kTapsUp; ++tap) taps.weights.push_back(weight_up(phase, tap));
  }
  return std::make_shared<Taps>(std::move(taps));
}

/// The taps of `2 * depth + 1` stages; below its own levels the axis is left as it is.
std::vector<SharedTaps> axis_stages(const Descent& axis, int depth) {
  std::vector<SharedTaps> stages(2 * static_cast<std::size_t>(depth) + 1);
  int size = axis.size;
  for (int level = 0; level < depth; ++level) {
    const bool descends = level < axis.levels;
    stages[level] = descends ? taps_down(size) : identity_taps(size);
    stages.rbegin()[level] = descends ? taps_up(size) : stages[level];
    size = stages[level]->shape.out_size;
  }
  stages[depth] = fir_taps(size, axis.weights, static_cast<int>(axis.weights.size()) / 2);
  return stages;
}

}  // namespace

double added_variance(int levels) {
  double variance = 0;
  for (int i = 0; i < levels; ++i) {
    variance = (variance + 2 * kSplineVariance) / (kLevelStep * kLevelStep);
  }
  return variance;
}

std::vector<Stage> pyramid_stages(const Descent& x, const Descent& y) {
  const int depth = std::max(x.levels, y.levels);
  std::vector<Stage> stages;
  std::ranges::transform(axis_stages(x, depth), axis_stages(y, depth), std::back_inserter(stages),
                         [](const SharedTaps& horizontal, const SharedTaps& vertical) {
                           return Stage{horizontal, vertical};
                         });
  return stages;
}

}  // namespace cudafilters

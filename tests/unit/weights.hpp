#pragma once

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "core/separable/plan.hpp"

namespace cudafilters::test {

using Weights = std::vector<double>;

/// How much each input of one axis adds to `output`, through all the stages of a plan.
inline Weights weights_in(const PlanePlan& plan, SharedTaps Stage::* axis, int output) {
  Weights weights((plan.stages.back().*axis)->shape.out_size);
  weights.at(output) = 1;
  for (const Stage& stage : plan.stages | std::views::reverse) {
    const TapTable taps = (stage.*axis)->table();
    Weights earlier(taps.shape.in_size);
    for (int out = 0; out < taps.shape.out_size; ++out) {
      for (int tap = 0; weights[out] != 0 && tap < taps.shape.count; ++tap) {
        earlier.at(taps.shape.source_index(taps.first_input(out) + tap)) +=
            weights[out] * taps.weights_of(out)[tap];
      }
    }
    weights = std::move(earlier);
  }
  return weights;
}

/// The most by which their results can differ, on inputs from -1 to 1.
inline double distance(const Weights& first, const Weights& second) {
  double sum = 0;
  for (std::size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
    sum += std::abs(first.at(i) - second.at(i));
  }
  return sum;
}

inline bool same(const Weights& first, const Weights& second) {
  return distance(first, second) < 1e-6;
}

}  // namespace cudafilters::test

#include "core/denoise/passes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cudafilters {

// The fractions of multiples of these two numbers fill a square evenly from the first few on.
BlockGrid PassPlan::grid(std::int64_t frame) const {
  const auto phase = [&](double increment) {
    return -static_cast<int>(step * std::fmod(0.5 + increment * static_cast<double>(frame), 1.0));
  };
  return {step, phase(0.7548776662), phase(0.5698402910)};
}

DenoisePasses::DenoisePasses(const DenoiseShape& shape) {
  struct Effort {
    int step;
    int live_step;  ///< Finer, since no other frame's stacks add to this one.
    Size finest_flow;
    int least_flow_shift;
  };
  constexpr std::array kEfforts{Effort{6, 4, {480, 270}, 1}, Effort{4, 3, {960, 540}, 0},
                                Effort{2, 2, {960, 540}, 0}};
  const Effort effort = kEfforts.at(static_cast<std::size_t>(shape.preset));
  finest_flow = effort.finest_flow;
  least_flow_shift = effort.least_flow_shift;

  const int radius = shape.radius;
  if (shape.live) {
    threshold = wiener = {effort.live_step, 2 * radius, 0, 0};
    return;
  }
  // Each frame that gets blocks back holds sums, which are most of the memory.
  constexpr int kMostSpread = 2;
  threshold = {effort.step, radius, radius, radius > kMostSpread ? 1 : radius};
  wiener = {effort.step, radius, radius, std::min(radius, kMostSpread)};
}

int DenoisePasses::delay() const {
  return threshold.later + threshold.spread + wiener.later + wiener.spread;
}

}  // namespace cudafilters

#include "core/denoise/passes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cudafilters {
namespace {

struct Effort {
  int step;
  int live_step;     ///< There no other frame's stacks add to this one.
  int pilot_spread;  ///< 0 without a pilot.
  std::size_t scales;
  Size finest_flow;
  int least_flow_shift;
};

constexpr std::array kEfforts{Effort{6, 5, 0, 1, {480, 270}, 1}, Effort{4, 4, 1, 1, {960, 540}, 0},
                              Effort{3, 2, 2, 2, {960, 540}, 0}};

/// A pilot has little noise, and other blocks have two variances of it between them. A mismatch
/// does the most harm at the end of a stack, where a live frame is.
float tolerance_of(ShrinkRule rule, bool live) {
  if (rule == ShrinkRule::Wiener) return live ? 0.5F : 2.5F;
  return live ? 1.9F : 2.7F;
}

}  // namespace

// The fractions of multiples of these two numbers fill a square evenly from the first few on.
BlockGrid PassPlan::grid(std::int64_t frame) const {
  const auto turn = static_cast<double>(rule == ShrinkRule::Wiener ? frame + 3 : frame);
  const auto phase = [&](double increment) {
    return -static_cast<int>(step * std::fmod(0.5 + increment * turn, 1.0));
  };
  return {step, phase(0.7548776662), phase(0.5698402910)};
}

DenoisePasses::DenoisePasses(const DenoiseShape& shape) {
  const Effort effort = kEfforts.at(static_cast<std::size_t>(shape.preset));
  scales = effort.scales;
  finest_flow = effort.finest_flow;
  least_flow_shift = effort.least_flow_shift;

  const int radius = shape.radius;
  const auto add = [&](ShrinkRule rule, int most_spread) {
    // Each frame that gets blocks back holds sums, which are most of the memory.
    const int spread = radius > 2 && scales > 1 ? 1 : std::min(radius, most_spread);
    passes.push_back(
        shape.live
            ? PassPlan{rule, tolerance_of(rule, true), effort.live_step, 2 * radius, 0, 0}
            : PassPlan{rule, tolerance_of(rule, false), effort.step, radius, radius, spread});
  };
  const bool has_pilot = effort.pilot_spread > 0;
  if (has_pilot) add(ShrinkRule::PilotThreshold, effort.pilot_spread);
  add(has_pilot ? ShrinkRule::Wiener : ShrinkRule::Threshold, 2);
}

int DenoisePasses::delay() const {
  int frames = 0;
  for (const PassPlan& pass : passes) frames += pass.later + pass.spread;
  return frames;
}

}  // namespace cudafilters

#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/image.hpp"
#include "core/separable/taps.hpp"

namespace cudafilters {

struct Stage {
  SharedTaps x;
  SharedTaps y;

  [[nodiscard]] Size out_size() const { return {x->shape.out_size, y->shape.out_size}; }

  /// The order that leaves less between the two passes.
  [[nodiscard]] bool vertical_first() const {
    return Size{x->shape.in_size, y->shape.out_size}.area() <
           Size{x->shape.out_size, y->shape.in_size}.area();
  }
};

/// Stages run in order with floats between them; only the last rounds.
struct PlanePlan {
  std::vector<Stage> stages;
};

using SeparablePlan = std::array<PlanePlan, kMaxPlanes>;

/// Calls `run(stage, from, to)` for every stage, alternating between two scratch buffers.
template <class Buffer, class Run>
void run_stages(const PlanePlan& plan, const Plane& source, const Plane& target,
                std::array<Buffer, 2>& scratch, Run run) {
  Plane from = source;
  for (std::size_t i = 0; i + 1 < plan.stages.size(); ++i) {
    const Plane to = wide_plane(scratch[i % 2], plan.stages[i].out_size(), source.channels);
    run(plan.stages[i], from, to);
    from = to;
  }
  run(plan.stages.back(), from, target);
}

}  // namespace cudafilters

#pragma once

#include "core/exec/operator.hpp"
#include "core/separable/plan.hpp"

namespace cudafilters {

class SeparableOperator : public Operator {
 public:
  /// Blurs, convolves or resamples, as the plan says. `unrounded` may be empty; see `Epilogue`.
  virtual void filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
                      const Plane& unrounded) = 0;

  /// For floats of any size, by a plan of one stage without weights.
  virtual void filter_floats(const Plane& source, const Plane& target, const PlanePlan& plan) = 0;
};

}  // namespace cudafilters

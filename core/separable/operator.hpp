#pragma once

#include "core/exec/operator.hpp"
#include "core/separable/plan.hpp"

namespace cudafilters {

class SeparableOperator : public Operator {
 public:
  /// Blurs, convolves or resamples, as the plan says. `unrounded` may be empty; see `Epilogue`.
  virtual void filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
                      const Plane& unrounded) = 0;
};

}  // namespace cudafilters

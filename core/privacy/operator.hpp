#pragma once

#include "core/exec/operator.hpp"
#include "core/privacy/plan.hpp"

namespace cudafilters {

class RoiBlurOperator : public Operator {
 public:
  /// If the plan hides the frame, `target` holds that already.
  virtual void blur(const Picture& source, const Picture& target, const RoiBlurPlan& plan) = 0;
};

}  // namespace cudafilters

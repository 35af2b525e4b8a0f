#pragma once

#include "core/exec/operator.hpp"
#include "core/resize/plan.hpp"

namespace cudafilters {

class ResizeOperator : public Operator {
 public:
  /// Takes whole frames, and writes all of the field that the plan was made for.
  virtual void resize(const Picture& source, const Picture& target, const ResizePlan& plan) = 0;
};

}  // namespace cudafilters

#pragma once

#include "core/background/task.hpp"
#include "core/exec/operator.hpp"

namespace cudafilters {

class BackgroundOperator : public Operator {
 public:
  /// Writes 255 where the frame differs from the model and 0 elsewhere, and lets the model learn.
  virtual void subtract(const BackgroundTask& task, const Plane& mask) = 0;
};

}  // namespace cudafilters

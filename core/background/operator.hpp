#pragma once

#include "core/background/model.hpp"
#include "core/background/pace.hpp"
#include "core/exec/operator.hpp"

namespace cudafilters {

struct BackgroundTask {
  ColorReader frame;  ///< Gives YUV.
  BackgroundModel model;
  BackgroundPace pace;
  float tolerance;  ///< No smaller difference counts, in that reader's levels.
};

class BackgroundOperator : public Operator {
 public:
  /// Writes 255 where the frame differs from the model and 0 elsewhere, and lets the model learn.
  virtual void subtract(const BackgroundTask& task, const Plane& mask) = 0;
};

}  // namespace cudafilters

#pragma once

#include "core/distance/task.hpp"
#include "core/exec/operator.hpp"

namespace cudafilters {

/// The exact Euclidean distance from each pixel to the nearest of the background.
class DistanceOperator : public Operator {
 public:
  virtual void measure(const Foreground& foreground, const DistancePlanes& planes) = 0;
};

}  // namespace cudafilters

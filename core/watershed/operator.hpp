#pragma once

#include "core/exec/operator.hpp"
#include "core/watershed/relief.hpp"

namespace cudafilters {

class WatershedOperator : public Operator {
 public:
  /// Gives each pixel of the foreground to one of its region's markers, and writes the parts to
  /// `links` as `core/label/links.hpp` says.
  virtual void split(const Relief& relief, const Plane& links) = 0;
};

}  // namespace cudafilters

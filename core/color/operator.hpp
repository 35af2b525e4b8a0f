#pragma once

#include "core/color/conversion.hpp"
#include "core/exec/operator.hpp"

namespace cudafilters {

class ColorOperator : public Operator {
 public:
  /// The planes of `source` hold levels, or for a conversion with light also floats.
  virtual void convert(const Picture& source, const Picture& target,
                       const Conversion& conversion) = 0;
};

}  // namespace cudafilters

#pragma once

#include "core/exec/operator.hpp"
#include "core/image/image.hpp"

namespace cudafilters {

class CopyOperator : public Operator {
 public:
  /// Copies the samples and not the padding.
  virtual void copy(const Picture& source, const Picture& target) = 0;
};

}  // namespace cudafilters

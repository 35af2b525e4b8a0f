#pragma once

#include "core/cadence/difference.hpp"
#include "core/exec/future.hpp"
#include "core/exec/operator.hpp"
#include "core/image/image.hpp"

namespace cudafilters {

/// The measure by which repeated frames are found.
class CadenceOperator : public Operator {
 public:
  /// The frames have one format and size.
  virtual Future<Difference> compare(const Picture& earlier, const Picture& later) = 0;
};

}  // namespace cudafilters

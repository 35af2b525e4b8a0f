#pragma once

#include "core/exec/operator.hpp"
#include "core/image/luma.hpp"
#include "core/morph/morphology.hpp"

namespace cudafilters {

class MorphOperator : public Operator {
 public:
  /// `target` may have any depth, to which the result is `rescaled`.
  virtual void filter(const Luma& source, const Morphology& morphology, const Plane& target) = 0;

  /// Both planes have bytes. All but 0 is set in `mask`, and `target` gets 0 or 255.
  virtual void filter_mask(const Plane& mask, const Morphology& morphology,
                           const Plane& target) = 0;
};

}  // namespace cudafilters

#pragma once

#include "core/exec/operator.hpp"
#include "core/image/image.hpp"

namespace cudafilters {

/// Moves samples to the layout that an operator needs, and back. No level changes.
class PackingOperator : public Operator {
 public:
  /// `planar` has the format that the `Packing` of `packed` names.
  virtual void unpack(const Picture& packed, const Picture& planar) = 0;
  virtual void pack(const Picture& planar, const Picture& packed) = 0;

  /// The format of `paired` is `with_paired_alpha` of that of `planar`.
  virtual void pair_alpha(const Picture& planar, const Picture& paired) = 0;
  virtual void unpair_alpha(const Picture& paired, const Picture& planar) = 0;
};

}  // namespace cudafilters

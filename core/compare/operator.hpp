#pragma once

#include <cstdint>
#include <span>

#include "core/compare/comparison.hpp"
#include "core/exec/operator.hpp"

namespace cudafilters {

class CompareOperator : public Operator {
 public:
  /// How many pixels have each level. The result is on the host, and lasts until the next call.
  virtual std::span<const std::uint32_t> histogram(const Luma& source) = 0;

  /// Writes 255 where the comparison holds and 0 elsewhere. Returns how often it held, if it
  /// counts.
  virtual std::uint32_t compare(const Luma& source, Comparison comparison, const Plane& mask) = 0;
};

}  // namespace cudafilters

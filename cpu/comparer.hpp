#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/compare/comparison.hpp"

namespace cudafilters::cpu {

class Comparer {
 public:
  std::span<const std::uint32_t> histogram(const Luma& source);

  /// `stored` holds the floats of the comparison's background, if it has one.
  static std::uint32_t compare(const Luma& source, const Comparison& comparison,
                               const Plane& stored, const Plane& mask);

 private:
  std::vector<std::uint32_t> histogram_;
};

}  // namespace cudafilters::cpu

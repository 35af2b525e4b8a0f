// The shape of a region, by the definitions of scikit-image's `regionprops`.
#pragma once

#include <cstdint>

#include "core/resize/placement.hpp"

namespace cudafilters {

struct RegionSums;

/// What a shape needs besides `RegionSums`, likewise as integers.
struct alignas(16) ShapeSums {
  std::uint64_t xx = 0;
  std::uint64_t xy = 0;
  std::uint64_t yy = 0;

  // Pairs of its pixels that share a side, and that share only a corner.
  std::uint32_t straight_pairs = 0;
  std::uint32_t diagonal_pairs = 0;

  int least_luma = 0xFFFF;
  int most_luma = 0;

  bool operator==(const ShapeSums&) const = default;
};

/// Follows a `Region` in a row of the public table. Fields are only ever appended.
struct RegionShape {
  double perimeter;
  double orientation;
  double major;
  double minor;
  double eccentricity;
  double circularity;
  std::uint32_t min;
  std::uint32_t max;
};

RegionShape shape_of(const RegionSums& region, const ShapeSums& sums);

/// The ellipse is mapped exactly. The perimeter is scaled, and so only an estimate.
RegionShape moved(RegionShape shape, const Placement& placement);

}  // namespace cudafilters

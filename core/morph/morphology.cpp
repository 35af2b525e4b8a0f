#include "core/morph/morphology.hpp"

#include <cmath>

namespace cudafilters {

Widenings widenings_of(StructuringElement element) {
  const int radius = element.radius;
  const auto half_width = [&](int row) {
    if (row > radius) return 0;
    if (element.shape == MorphShape::Square) return radius;
    return static_cast<int>(std::sqrt(radius * radius - row * row));
  };
  Widenings widenings{};
  for (int row = 0; row <= radius; ++row) {
    widenings[row] = static_cast<std::uint8_t>(half_width(row) - half_width(row + 1));
  }
  return widenings;
}

}  // namespace cudafilters

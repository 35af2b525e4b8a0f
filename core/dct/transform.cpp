#include "core/dct/transform.hpp"

#include <cmath>
#include <numbers>

namespace cudafilters {
namespace {

double scale_of(int frequency) {
  if (frequency % 4 == 0) return 1 / std::sqrt(8.0);
  if (frequency % 2 == 0) return std::cos(std::numbers::pi / 8) / 2;
  return 1 / (4 * std::cos(frequency * std::numbers::pi / 16));
}

}  // namespace

double orthonormal_scale(int horizontal, int vertical) {
  return scale_of(horizontal) * scale_of(vertical);
}

}  // namespace cudafilters

// How much of each pixel a box claims.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/util/portable.hpp"

namespace cudafilters {

enum class Shape : std::uint8_t { Rectangle, Ellipse };

/// In luma pixels of the frame, where pixel (0, 0) covers the square from (0, 0) to (1, 1).
struct Outline {
  float centre_x;
  float centre_y;
  float half_width;
  float half_height;
  float feather;
  Shape shape;

  /// 1 inside, and falling to 0 at `feather` outside.
  [[nodiscard]] CF_PORTABLE float claim(float x, float y) const {
    const float horizontal = std::abs(x - centre_x);
    const float vertical = std::abs(y - centre_y);
    const float beside = horizontal - half_width;
    const float below = vertical - half_height;
    if (beside > feather || below > feather) return 0;
    float distance = beside > 0 && below > 0 ? length(beside, below) : std::max(beside, below);
    if (shape == Shape::Ellipse) distance = std::max(distance, to_ellipse(horizontal, vertical));
    if (distance <= 0) return 1;
    return distance < feather ? 1 - distance / feather : 0;
  }

  /// False only if it claims no point of a row from `left` to `right`.
  [[nodiscard]] CF_PORTABLE bool may_claim(float left, float right, float y) const {
    return std::abs(clamp(centre_x, left, right) - centre_x) - half_width <= feather &&
           std::abs(y - centre_y) - half_height <= feather;
  }

 private:
  CF_PORTABLE static float length(float x, float y) { return std::sqrt(x * x + y * y); }

  /// The distance to a tangent, which is never more than that to the ellipse.
  [[nodiscard]] CF_PORTABLE float to_ellipse(float horizontal, float vertical) const {
    const float u = horizontal / half_width;
    const float v = vertical / half_height;
    const float radius = length(u, v);
    return radius > 1 ? (radius - 1) * radius / length(u / half_width, v / half_height) : 0;
  }
};

}  // namespace cudafilters

#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/flow/level.hpp"

namespace cudafilters {

/// The 3×3 pixels round one, to try motions on. Those of another level count less, because they
/// are likely to lie on another surface.
class Window {
 public:
  CF_PORTABLE Window(const Level& image, int x, int y) : corner_(point(x - 1, y - 1)) {
    constexpr float kOtherSurface = 28;
    constexpr float kNeighbourWeight = 0.64F;
    float total = 0;
    CF_UNROLL
    for (int i = 0; i < kArea; ++i) {
      levels_[i] = image(x - 1 + i % kSide, y - 1 + i / kSide);
      const float likeness = 1 - std::abs(levels_[i] - image(x, y)) * (1 / kOtherSurface);
      weights_[i] = i == kArea / 2 ? 1 : kNeighbourWeight * std::max(likeness, 0.0F);
      total += weights_[i];
    }
    per_weight_ = 1 / total;
  }

  /// The mean difference from what `flow` leads to.
  [[nodiscard]] CF_PORTABLE float mismatch(const Level& other, Vec2 flow) const {
    const Between at(corner_ + flow);
    const float* row = other.window(at);
    std::array<float, kSide> above{};
    float sum = 0;
    CF_UNROLL
    for (int y = 0; y <= kSide; ++y, row += other.stride()) {
      CF_UNROLL
      for (int x = 0; x < kSide; ++x) {
        const float below = mix(row[x], row[x + 1], at.fraction.x);
        if (y > 0) {
          const int i = (y - 1) * kSide + x;
          sum += weights_[i] * std::abs(mix(above[x], below, at.fraction.y) - levels_[i]);
        }
        above[x] = below;
      }
    }
    return sum * per_weight_;
  }

 private:
  static constexpr int kSide = 3;
  static constexpr int kArea = kSide * kSide;

  Vec2 corner_;
  std::array<float, kArea> levels_{};
  std::array<float, kArea> weights_{};
  float per_weight_ = 0;
};

}  // namespace cudafilters

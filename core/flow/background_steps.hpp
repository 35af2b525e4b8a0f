// The motion of what lies behind, which no patch can tell by itself.
#pragma once

#include <array>
#include <limits>

#include "core/flow/patch_match.hpp"

namespace cudafilters {

/// The geometric median of the flow at a lattice of places, in pixels of the finest level.
struct FindCameraMotion {
  Level image;
  Grid<Vec2> patches;
  float scale;
  Vec2* camera;

  CF_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    constexpr int kColumns = 6;
    constexpr int kRows = 4;
    constexpr int kRounds = 4;
    constexpr float kTextured = 4;
    std::array<Vec2, std::size_t{kColumns} * kRows> flows;
    std::array<float, flows.size()> votes;
    CF_UNROLL
    for (int i = 0; i < kColumns * kRows; ++i) {
      const int x = (2 * (i % kColumns) + 1) * image.size().width / (2 * kColumns);
      const int y = (2 * (i / kColumns) + 1) * image.size().height / (2 * kRows);
      flows[i] = patches(x / kPatchStride, y / kPatchStride) * scale;
      // Black bars and a plain sky say nothing.
      const Vec2 slope{image(x + 1, y) - image(x - 1, y), image(x, y + 1) - image(x, y - 1)};
      votes[i] = clamp(slope.length(), 0.01F, kTextured);
    }
    Vec2 median;
    CF_KEEP_LOOP
    for (int round = 0; round < kRounds; ++round) {
      Vec2 sum;
      float total = 0;
      CF_UNROLL
      for (int i = 0; i < kColumns * kRows; ++i) {
        const float weight = votes[i] / (round == 0 ? 1 : 0.5F + (flows[i] - median).length());
        sum = sum + flows[i] * weight;
        total += weight;
      }
      median = sum * (1 / total);
    }
    *camera = median;
  }
};

/// Looks round each patch for the motions that its pixels may have besides its own.
struct FindAlternatives {
  Grid<Vec2> found;
  Grid<Vec2> opposite;
  const Vec2* camera;
  Grid<Vec2> behind;  ///< What moves most like the camera is taken to be the background.
  Grid<Vec2> rivals;  ///< The nearest that differs.

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kPerPatchAway = 0.59F;
    constexpr float kPerStrayPixel = 3.2F;
    constexpr float kRivalStray = 6.8F;
    constexpr float kDiffers = 1.5F;
    constexpr int kReach = 16;
    const Vec2 own = found(x, y);
    Vec2 background = own;
    Vec2 rival = own;
    float background_cost = (own - *camera).length() + kPerStrayPixel * stray(x, y);
    float rival_cost = std::numeric_limits<float>::infinity();
    CF_UNROLL
    for (int distance = 1; distance <= kReach; distance += 1 + distance / 3) {
      CF_UNROLL
      for (int i = 0; i < 4; ++i) {
        auto [column, row] = beside(x, y, i, distance);
        column = clamp(column, 0, found.size.width - 1);
        row = clamp(row, 0, found.size.height - 1);
        const Vec2 flow = found(column, row);
        const float doubt = stray(column, row);
        const auto away = static_cast<float>(distance);
        if (const float cost =
                (flow - *camera).length() + kPerStrayPixel * doubt + kPerPatchAway * away;
            cost < background_cost) {
          background = flow;
          background_cost = cost;
        }
        if (const float cost = away + kRivalStray * doubt;
            cost < rival_cost && (flow - own).length() > kDiffers) {
          rival = flow;
          rival_cost = cost;
        }
      }
    }
    behind(x, y) = background;
    rivals(x, y) = rival;
  }

 private:
  [[nodiscard]] CF_PORTABLE float stray(int x, int y) const {
    return stray_of(point(x, y), found(x, y), opposite, kPatchStride);
  }
};

}  // namespace cudafilters

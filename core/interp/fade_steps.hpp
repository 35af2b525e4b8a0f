// The steps that write pixels in place, with no motion.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/image/alpha.hpp"
#include "core/interp/candidate_steps.hpp"

namespace cudafilters {

struct BlendPixel {
  Pair<Plane> sources;
  float phase;
  Plane target;
  int weight_channel;

  CF_PORTABLE void operator()(int x, int y) const {
    const auto level = [&](int side, int channel) {
      return static_cast<float>(sources[side].level(x, y, channel));
    };
    float color_phase = phase;
    if (weight_channel != kNoChannel) {
      const float earlier = opacity_of(level(0, weight_channel), target.sample);
      const float later = opacity_of(level(1, weight_channel), target.sample);
      color_phase = phase * later / mix(earlier, later, phase);
    }
    for (int channel = 0; channel < target.channels; ++channel) {
      const float share = channel == weight_channel ? phase : color_phase;
      target.set_level(
          x, y, channel,
          nearest_level(mix(level(0, channel), level(1, channel), share), target.sample));
    }
  }
};

/// The edge of a bar or a logo may lie within a cell, which then changes. So next to the cells that
/// are held, each pixel that is still is held too.
struct HoldRim {
  struct PlaneBlend {
    BlendPixel blend;
    Subsampling step;
  };

  Grid<Role> roles;
  Grid<Recipe> recipes;
  Grid<Stillness> stillness;
  int shift;  ///< A cell is 2^shift luma pixels a side.
  int depth;
  int plane_count;
  std::array<PlaneBlend, kMaxPlanes> planes{};

  CF_PORTABLE void operator()(int column, int luma_row) const {
    const int row = luma_row >> shift;
    const auto held = [&](int i, int j) { return roles.clamped(column + i, row + j).held; };
    const Stillness own = stillness(column, row);
    if (own != Stillness::Changes && own != Stillness::Veil) return;
    const bool along_rows = held(0, -1) || held(0, 1);
    const bool along_columns = held(-1, 0) || held(1, 0);
    if (!along_rows && !along_columns) return;
    // Most such cells are the noise of a still background, and have not been moved.
    const Recipe recipe = recipes(column, row);
    const float way = std::max(recipe.path.back.length(), recipe.path.onward.length());
    if (recipe.others == 0 && way * static_cast<float>(1 << shift) < kAtRest) return;
    for (int i = 0; i < plane_count; ++i) {
      const auto& [blend, step] = planes[i];
      const int right = std::min(ceil_div((column + 1) << shift, step.x), blend.target.width);
      if (luma_row % step.y != 0) continue;
      const int y = luma_row / step.y;
      for (int x = ceil_div(column << shift, step.x); x < right; ++x) {
        if ((along_rows && is_still(blend, x, y, 1, 0)) ||
            (along_columns && is_still(blend, x, y, 0, 1))) {
          blend(x, y);
        }
      }
    }
  }

 private:
  /// One pixel may be so by chance, so this asks it of three in a line along the edge.
  [[nodiscard]] CF_PORTABLE bool is_still(const BlendPixel& blend, int x, int y, int step_x,
                                          int step_y) const {
    constexpr int kStillLevels = 2;
    const Pair<Plane>& frames = blend.sources;
    int most = 0;
    for (int channel = 0; channel < blend.target.channels; ++channel) {
      CF_UNROLL
      for (int i = -2; i <= 2; i += 2) {
        const int u = clamp(x + i * step_x, 0, blend.target.width - 1);
        const int v = clamp(y + i * step_y, 0, blend.target.height - 1);
        most = std::max(most,
                        std::abs(frames[0].level(u, v, channel) - frames[1].level(u, v, channel)));
      }
    }
    return most <= kStillLevels << (depth - 8);
  }
};

}  // namespace cudafilters

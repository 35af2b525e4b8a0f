// Coarser levels do not show a small thing, so its patches inherit the flow of what is round it.
// Those that their flow does not explain search in full, and offer the next level what they find.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/flow/search_steps.hpp"

namespace cudafilters {

inline constexpr int kRescueRadius = 12;
inline constexpr int kRescueRows = 2 * kRescueRadius + 1;

/// The best displacement in one row of that search. A patch has `kRescueRows` cells, downwards.
struct RescueRow {
  Level from;
  Level to;
  Grid<Vec2> found;
  Grid<Find> finds;

  template <class Lanes>
  CF_PORTABLE void operator()(int x, int y, const Lanes& lanes) const {
    constexpr float kUnexplained = 4;
    constexpr float kFarBetter = 0.6F;
    constexpr float kPerPixel = 1;
    const Patch patch(lanes, x, y / kRescueRows);
    const Vec2 known = found(x, y / kRescueRows);
    const auto levels = patch.read(from);
    // Only the pixels that are unexplained count, since the rest are the background's.
    const auto matched = patch.sample(to, known);
    const auto misfit = patch.difference(matched, levels, 0);
    const float unexplained = patch.mean_magnitude(misfit);
    const auto cost_of = [&](const auto& other) {
      using std::abs;
      return patch.mean([&](int row) { return abs((other[row] - levels[row]) * misfit[row]); }) /
             unexplained;
    };
    Find best{known};
    if (unexplained > kUnexplained) {
      // A find has to be far better than what is known, and its distance alone may rule that out.
      const float limit = kFarBetter * cost_of(matched);
      const int down = y % kRescueRows - kRescueRadius;
      const int reach =
          std::min(static_cast<int>(limit * (1 / kPerPixel)) - std::abs(down), +kRescueRadius);
      const Between start(known + Vec2{0.5F, 0.5F});
      for (int i = -reach; i <= reach; ++i) {
        const Vec2 flow = point(start.x + i, start.y + down);
        best.take_if_better(
            {flow, cost_of(patch.read_moved(to, flow)) + kPerPixel * (flow - known).length()});
      }
    }
    finds(x, y) = best;
  }
};

/// The best of those rows.
struct PickFind {
  Grid<Find> finds;
  Grid<Vec2> patches;

  CF_PORTABLE void operator()(int x, int y) const {
    patches(x, y) = best_find<kRescueRows>(finds, x, y);
  }
};

}  // namespace cudafilters

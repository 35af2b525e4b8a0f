// How much of a frame is new, as opposed to moved or lit differently.
#pragma once

#include <span>

#include "core/interp/patch_match.hpp"

namespace cudafilters {

/// Means over one patch, in 8-bit levels.
struct PatchChange {
  float brightness;
  float contrast;     ///< The distance from that brightness.
  float unexplained;  ///< The distance from its match, once that is as bright.
};

struct MeasureChange {
  Level from;
  Level to;
  Grid<Vec2> patches;
  Grid<PatchChange> changes;

  template <class Lanes>
  CF_PORTABLE void operator()(int x, int y, const Lanes& lanes) const {
    const Patch patch(lanes, x, y);
    const auto before = patch.read(from);
    const auto after = patch.sample(to, patches(x, y));
    changes(x, y) = {patch.mean([&](int row) { return before[row]; }),
                     patch.mean_magnitude(patch.difference(before, {}, 1)),
                     patch.mean_magnitude(patch.difference(before, after, 1))};
  }
};

/// From 0 to 1. `changes` are those of the earlier frame's patches, and then of the later one's.
double scene_change(std::span<const PatchChange> changes);

}  // namespace cudafilters

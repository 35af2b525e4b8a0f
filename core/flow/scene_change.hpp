// How much of a frame is new, as opposed to moved or lit differently.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "core/flow/patch_match.hpp"

namespace cudafilters {

/// Means over one patch, in 8-bit levels.
struct PatchChange {
  float brightness;
  float contrast;         ///< The distance from that brightness.
  float shared_contrast;  ///< The lesser of its own and its match's.
  float unexplained;      ///< The distance from its match, with both at that contrast.
  float restless = 0;     ///< The share of its pixels that are not still.
};

struct MeasureChange {
  Level from;
  Level to;
  Grid<Vec2> patches;
  Grid<PatchChange> changes;

  template <class Lanes>
  CF_PORTABLE void operator()(int x, int y, const Lanes& lanes) const {
    const Patch patch(lanes, x, y);
    const PatchChange moved = measure(patch, patches(x, y));
    // A steep fade misleads the search.
    const PatchChange still = measure(patch, {});
    const bool fades =
        still.unexplained * moved.shared_contrast < moved.unexplained * still.shared_contrast;
    PatchChange change = fades ? still : moved;
    const auto in_place = patch.difference(patch.read(to), patch.read(from), 0);
    const typename Lanes::Row one(1.0F);
    change.restless = patch.mean([&](int row) {
      using std::abs;
      // The lesser of the difference and one.
      return (abs(in_place[row]) + one - abs(abs(in_place[row]) - one)) * 0.5F;
    });
    changes(x, y) = change;
  }

 private:
  template <class Lanes>
  [[nodiscard]] CF_PORTABLE PatchChange measure(const Patch<Lanes>& patch, Vec2 flow) const {
    const auto levels = patch.read(from);
    const auto before = patch.difference(levels, {}, kAnyMean);
    const auto after = patch.difference(patch.sample(to, flow), {}, kAnyMean);
    const Pair<float> contrasts{patch.mean_magnitude(before), patch.mean_magnitude(after)};
    const float shared = std::min(contrasts[0], contrasts[1]);
    const auto gain = [&](int side) { return shared > 0 ? shared / contrasts[side] : 0; };
    using std::abs;
    return {patch.mean([&](int row) { return levels[row]; }), contrasts[0], shared,
            patch.mean([&](int row) { return abs(before[row] * gain(0) - after[row] * gain(1)); })};
  }
};

/// From 0 to 1. `changes` are those of the earlier frame's patches, and then of the later one's.
/// `noise` is the deviation of what their level is known to have.
double scene_change(std::span<const PatchChange> changes, float noise);

}  // namespace cudafilters

// Finds what stays where it is: bars, a still background, and logos or subtitles over what moves.
//
// The flow cannot be asked, because it readily takes one letter for the next.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/flow/patch_match.hpp"
#include "core/interp/layers.hpp"

namespace cudafilters {

/// The two frames of a pair at one place.
struct InPlace {
  Pair<Level> frames;
  float tolerance;

  [[nodiscard]] CF_PORTABLE float change(int x, int y) const {
    return frames[1](x, y) - frames[0](x, y);
  }

  [[nodiscard]] CF_PORTABLE bool is_still(int x, int y) const {
    return std::abs(change(x, y)) < tolerance;
  }

  /// Single cells and thin lines are alike by chance wherever a texture moves, so this asks for a
  /// block of two by three.
  [[nodiscard]] CF_PORTABLE bool is_solidly_still(int x, int y) const {
    if (!is_still(x, y)) return false;
    const auto at = [&](int i, int j) { return is_still(x + i, y + j); };
    CF_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const int i = corner % 2 == 0 ? -1 : 1;
      const int j = corner / 2 == 0 ? -1 : 1;
      if (at(i, 0) && at(0, j) && at(i, j) &&
          ((at(2 * i, 0) && at(2 * i, j)) || (at(0, 2 * j) && at(i, 2 * j)) ||
           (at(-i, 0) && at(-i, j)) || (at(0, -j) && at(i, -j)))) {
        return true;
      }
    }
    return false;
  }

  /// The step to the cell at (i, j) from here that both frames have, less what they differ by.
  [[nodiscard]] CF_PORTABLE float standing_edge(int x, int y, int i, int j) const {
    constexpr float kDissent = 0.14F;
    const float earlier = frames[0](x + i, y + j) - frames[0](x, y);
    const float later = frames[1](x + i, y + j) - frames[1](x, y);
    return std::min(std::abs(earlier), std::abs(later)) - kDissent * std::abs(earlier - later);
  }
};

/// Sums over the cells that are nearest to one patch.
struct alignas(16) EdgeTally {
  Vec2 standing;  ///< The steps of edges that both frames have, horizontally and vertically.
  float moving;   ///< The steps of the other edges.
  float opaque;   ///< The part of `standing` that has a still side.
};

struct TallyEdges {
  InPlace pair;
  Grid<EdgeTally> tallies;

  CF_PORTABLE void operator()(int column, int row) const {
    constexpr float kLeastEdge = 16;
    EdgeTally tally{};
    CF_UNROLL
    for (int i = 0; i < kPatchStride * kPatchStride; ++i) {
      const int x = first_pixel_near(column) + i % kPatchStride;
      const int y = first_pixel_near(row) + i / kPatchStride;
      const auto count = [&](int u, int v) {
        const float step = std::max(pair.standing_edge(x, y, u, v) - kLeastEdge, 0.0F);
        tally.moving +=
            std::max(std::abs(pair.change(x + u, y + v) - pair.change(x, y)) - kLeastEdge, 0.0F);
        // A lossy code rings at an edge, and the more the higher it is.
        constexpr float kRinging = 0.06F;
        const float change =
            std::min(std::abs(pair.change(x, y)), std::abs(pair.change(x + u, y + v)));
        tally.opaque += change < pair.tolerance + kRinging * step ? step : 0;
        return step;
      };
      tally.standing = tally.standing + Vec2{count(1, 0), count(0, 1)};
    }
    tallies(column, row) = tally;
  }
};

/// A patch has an overlay if edges stand across the way that most of its surroundings move.
struct FindCover {
  Grid<EdgeTally> tallies;
  Pair<Grid<Vec2>> flows;
  Grid<Cover> before;  ///< In the last pair, if there was one.
  Grid<Cover> covers;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kLeastOwn = 33;
    constexpr float kLeastStanding = 230;
    constexpr float kAgainstMoving = 0.32F;
    constexpr float kLeastAround = 0.35F;
    constexpr float kOpaqueShare = 0.43F;
    constexpr float kRingStep = 16;
    constexpr int kPool = 2;
    constexpr int kRing = 2;
    covers(x, y) = Cover::None;
    EdgeTally sum{};
    float near = 0;
    CF_UNROLL
    for (int j = -kPool; j <= kPool; ++j) {
      CF_UNROLL
      for (int i = -kPool; i <= kPool; ++i) {
        const EdgeTally tally = tallies.clamped(x + i, y + j);
        sum = {sum.standing + tally.standing, sum.moving + tally.moving, sum.opaque + tally.opaque};
        if (std::abs(i) <= 1 && std::abs(j) <= 1) near += tally.standing.length();
      }
    }
    constexpr float kOnceFound = 0.3F;
    const float lenience = before.cells != nullptr && before(x, y) != Cover::None ? kOnceFound : 1;
    if (near < kLeastOwn * lenience || sum.standing.length() < kLeastStanding * lenience) return;

    Vec2 way;
    float moving = 0;
    CF_UNROLL
    for (int j = -kRing; j <= kRing; ++j) {
      CF_UNROLL
      for (int i = -kRing; i <= kRing; ++i) {
        const Vec2 flow =
            flows[(i + j) & 1].nearest(point(x, y) * kPatchStride + point(i, j) * kRingStep);
        way = way + Vec2{std::abs(flow.x), std::abs(flow.y)};
        moving += flow.length() < 1 ? 0 : 1;
      }
    }
    if (moving < kLeastAround * squared(2 * kRing + 1)) return;
    constexpr float kOpaqueAgainst = 0.1F;
    const bool opaque = sum.opaque > kOpaqueShare * sum.standing.length();
    const float needed = kLeastStanding + (opaque ? kOpaqueAgainst : kAgainstMoving) * sum.moving;
    if (dot(sum.standing, way) < needed * lenience * way.length()) return;
    covers(x, y) = opaque ? Cover::Opaque : Cover::Translucent;
  }
};

struct FindStill {
  InPlace pair;
  Grid<Cover> covers;
  Grid<Vec2> behind;
  Grid<Stillness> before;  ///< In the last pair, if there was one.
  Grid<Stillness> stillness;

  CF_PORTABLE void operator()(int x, int y) const {
    // A logo stays one while something of its own colour passes behind it.
    const bool stays = before.cells != nullptr && before(x, y) == Stillness::Overlay &&
                       behind(nearest_patch(x), nearest_patch(y)).length() > 1;
    const Cover found = covers(nearest_patch(x), nearest_patch(y));
    const Cover cover = stays && found == Cover::None ? Cover::Opaque : found;
    constexpr float kStillLevels = 0.91F;
    const bool solid =
        (cover == Cover::Opaque ? pair : InPlace{pair.frames, kStillLevels}).is_solidly_still(x, y);
    const bool overlaid = cover == Cover::Opaque
                              ? on_opaque(x, y, solid)
                              : cover == Cover::Translucent && on_translucent(x, y);
    stillness(x, y) = overlaid ? (solid ? Stillness::Overlay : Stillness::Veil)
                      : solid  ? Stillness::Still
                               : Stillness::Changes;
  }

 private:
  /// A smooth outline hides a part of its cells, which change the less for it.
  [[nodiscard]] CF_PORTABLE bool on_opaque(int x, int y, bool solid) const {
    constexpr float kRimEdge = 20;
    constexpr float kRimShare = 1.1F;
    bool found = solid;
    CF_UNROLL
    for (int direction = 0; direction < 4; ++direction) {
      const auto [i, j] = beside(0, 0, direction, 1);
      found = found ||
              (pair.standing_edge(x, y, i, j) > kRimEdge &&
               std::abs(pair.change(x, y)) < kRimShare * std::abs(pair.change(x + i, y + j)) + 1);
    }
    return found;
  }

  [[nodiscard]] CF_PORTABLE bool on_translucent(int x, int y) const {
    constexpr float kVeilEdge = 22;
    constexpr int kReach = 10;
    int sides = 0;
    for (int direction = 0; direction < 4; ++direction) {
      const auto [i, j] = beside(0, 0, direction, 1);
      for (int k = 0; k < kReach; ++k) {
        if (pair.standing_edge(x + k * i, y + k * j, i, j) < kVeilEdge) continue;
        if (k == 0) return true;
        ++sides;
        break;
      }
    }
    constexpr float kSides = 2;
    return sides >= kSides;
  }
};

}  // namespace cudafilters

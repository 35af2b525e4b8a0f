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

  /// How far the levels of what is still may differ: a background, and a lossily coded overlay.
  static constexpr float kExact = 0.9F;
  static constexpr float kCoded = 3.5F;

  [[nodiscard]] CF_PORTABLE float change(int x, int y) const {
    return frames[1](x, y) - frames[0](x, y);
  }

  /// Single cells and thin lines are alike by chance wherever a texture moves, so this asks for a
  /// block of two by three.
  [[nodiscard]] CF_PORTABLE bool is_still(int x, int y, float tolerance) const {
    const auto at = [&](int i, int j) { return std::abs(change(x + i, y + j)) < tolerance; };
    if (!at(0, 0)) return false;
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
    constexpr float kLeastEdge = 12;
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
        tally.opaque += change < InPlace::kCoded + kRinging * step ? step : 0;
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

  CF_PORTABLE void operator()(int x, int y) const { covers(x, y) = cover_at(x, y); }

 private:
  [[nodiscard]] CF_PORTABLE Cover cover_at(int x, int y) const {
    constexpr float kLeastNear = 54;
    constexpr float kLeastStanding = 140;
    constexpr float kOpaqueShare = 0.7F;
    // Where a texture moves, some edges take each other's places by chance.
    constexpr float kOpaquePerMoving = 0.27F;
    constexpr float kTranslucentPerMoving = 0.63F;
    constexpr float kOnceFound = 0.3F;
    const float lenience = before.cells != nullptr && before(x, y) != Cover::None ? kOnceFound : 1;
    if (sum<1>(x, y).standing.length() < kLeastNear * lenience) return Cover::None;

    const EdgeTally around = sum<2>(x, y);
    const bool opaque = around.opaque > kOpaqueShare * around.standing.length();
    const float needed =
        kLeastStanding + (opaque ? kOpaquePerMoving : kTranslucentPerMoving) * around.moving;
    if (dot(around.standing, direction_around(x, y)) < needed * lenience) return Cover::None;
    return opaque ? Cover::Opaque : Cover::Translucent;
  }

  template <int Radius>
  [[nodiscard]] CF_PORTABLE EdgeTally sum(int x, int y) const {
    constexpr int kSide = 2 * Radius + 1;
    EdgeTally all{};
    CF_UNROLL
    for (int i = 0; i < kSide * kSide; ++i) {
      const EdgeTally one = tallies.clamped(x - Radius + i % kSide, y - Radius + i / kSide);
      all = {all.standing + one.standing, all.moving + one.moving, all.opaque + one.opaque};
    }
    return all;
  }

  /// The horizontal and vertical shares of the motion. Both are 0 if only a small thing moves,
  /// which is then what lies in front.
  [[nodiscard]] CF_PORTABLE Vec2 direction_around(int x, int y) const {
    constexpr int kSide = 5;
    constexpr int kSpacing = 4;
    constexpr int kLeastMoving = 9;
    Vec2 way;
    int moving = 0;
    CF_UNROLL
    for (int i = 0; i < kSide * kSide; ++i) {
      const Vec2 flow =
          flows[i % 2].clamped((x + (i % kSide - kSide / 2) * kSpacing) * kPatchStride,
                               (y + (i / kSide - kSide / 2) * kSpacing) * kPatchStride);
      way = way + Vec2{std::abs(flow.x), std::abs(flow.y)};
      moving += flow.length() < 1 ? 0 : 1;
    }
    return moving < kLeastMoving ? Vec2{} : way * (1 / way.length());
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
    const bool still =
        pair.is_still(x, y, cover == Cover::Opaque ? +InPlace::kCoded : +InPlace::kExact);
    if (cover == Cover::Opaque ? still || on_rim(x, y)
                               : cover == Cover::Translucent && on_translucent(x, y)) {
      stillness(x, y) = still ? Stillness::Overlay : Stillness::Veil;
    } else if (still) {
      stillness(x, y) = adjoins_cover(x, y) ? Stillness::Overlay : Stillness::Still;
    } else {
      stillness(x, y) = Stillness::Changes;
    }
  }

 private:
  /// A stroke that runs along the motion has no edge across it, and is known by those that it
  /// joins.
  [[nodiscard]] CF_PORTABLE bool adjoins_cover(int x, int y) const {
    bool found = false;
    CF_UNROLL
    for (int direction = 0; direction < 4; ++direction) {
      const auto [column, row] = beside(nearest_patch(x), nearest_patch(y), direction, 1);
      found = found || covers.clamped(column, row) == Cover::Opaque;
    }
    return found;
  }

  /// A smooth outline hides a part of its cells, which change the less for it.
  [[nodiscard]] CF_PORTABLE bool on_rim(int x, int y) const {
    constexpr float kRimEdge = 21;
    constexpr float kRimShare = 1.1F;
    bool found = false;
    CF_UNROLL
    for (int direction = 0; direction < 4; ++direction) {
      const auto [i, j] = beside(0, 0, direction, 1);
      found = found ||
              (pair.standing_edge(x, y, i, j) > kRimEdge &&
               std::abs(pair.change(x, y)) < kRimShare * std::abs(pair.change(x + i, y + j)) + 1);
    }
    return found;
  }

  /// Only its edges show, so this takes them and what lies between them.
  [[nodiscard]] CF_PORTABLE bool on_translucent(int x, int y) const {
    constexpr float kVeilEdge = 13;
    constexpr int kReach = 10;
    static_assert(kReach < Level::kBorder);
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
    return sides >= 2;
  }
};

}  // namespace cudafilters

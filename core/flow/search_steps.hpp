// Optical flow by inverse search of patches (Kroeger et al. 2016), from coarse levels to fine.
//
// Flow is in pixels of its own level. A step reads only what earlier steps wrote, so the order of
// the patches cannot matter.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/flow/patch_match.hpp"

namespace cudafilters {

/// The coarsest level is searched in full this far each way.
inline constexpr int kScanRadius = 8;
inline constexpr int kScanRows = 2 * kScanRadius + 1;

/// A displacement, and what it leaves unexplained.
struct alignas(16) Find {
  Vec2 flow;
  float cost = std::numeric_limits<float>::infinity();
  float padding = 0;  ///< It is read with the rest, so it has to be written.

  /// Ties keep the earlier.
  CF_PORTABLE void take_if_better(const Find& other) {
    if (other.cost < cost) *this = other;
  }
};

/// Of a full search whose `Rows` rows lie below each other in `finds`.
template <int Rows>
CF_PORTABLE Vec2 best_find(const Grid<Find>& finds, int x, int y) {
  int best = 0;
  float least = finds(x, y * Rows).cost;
  CF_UNROLL
  for (int j = 1; j < Rows; ++j) {
    const float cost = finds(x, y * Rows + j).cost;
    best = cost < least ? j : best;
    least = lesser(cost, least);
  }
  return finds(x, y * Rows + best).flow;
}

/// The best displacement in one row of the full search.
struct ScanRow {
  Level from;
  Level to;
  Grid<Find> finds;

  template <class Lanes>
  CF_PORTABLE void operator()(int x, int y, const Lanes& lanes) const {
    const Patch patch(lanes, x, y / kScanRows);
    const PatchMatch match(patch, from, to, {});
    Find best;
    CF_UNROLL
    for (int i = -kScanRadius; i <= kScanRadius; ++i) {
      const Vec2 flow = point(i, y % kScanRows - kScanRadius);
      best.take_if_better({flow, match.cost_of_whole(flow)});
    }
    finds(x, y) = best;
  }
};

/// The first flow of the coarsest level.
struct PickWinner {
  Level from;
  Level to;
  Grid<Find> finds;
  Grid<Vec2> patches;

  template <class Lanes>
  CF_PORTABLE void operator()(int x, int y, const Lanes& lanes) const {
    const Patch patch(lanes, x, y);
    PatchMatch match(patch, from, to, {});
    match.consider(best_find<kScanRows>(finds, x, y));
    match.refine();
    patches(x, y) = match.flow();
  }
};

/// Offers the flow of the four patches that lie `reach` from (x, y).
template <class Match>
CF_PORTABLE void consider_cross(Match& match, const Grid<Vec2>& patches, int x, int y, int reach,
                                float scale) {
  for (int i = 0; i < 4; ++i) {
    const auto [column, row] = beside(x, y, i, reach);
    match.consider(patches.clamped(column, row) * scale);
  }
}

/// What the first level below the coarse flow tries besides that. The others have none.
struct Hints {
  Grid<Vec2> rescued;  ///< For each patch of the coarser level.
  const Vec2* camera = nullptr;
  float camera_scale = 0;  ///< From the pixels of the finest level to this one's.
};

/// The first flow of a finer level. It is picked and not averaged, which would blur its edges.
struct Inherit {
  Level from;
  Level to;
  Grid<Vec2> coarser;
  Hints hints;
  Grid<Vec2> patches;

  template <class Lanes>
  CF_PORTABLE void operator()(int x, int y, const Lanes& lanes) const {
    const int parent_x = (x + 1) / 2;
    const int parent_y = (y + 1) / 2;
    const Patch patch(lanes, x, y);
    PatchMatch match(patch, from, to, coarser.clamped(parent_x, parent_y) * 2);
    match.consider({});
    consider_cross(match, coarser, parent_x, parent_y, 1, 2);
    if (hints.camera != nullptr) {
      match.prefer(*hints.camera * hints.camera_scale);
      for (int i = 0; i < 4; ++i) {
        match.consider(hints.rescued.clamped((x + i % 2) / 2, (y + i / 2) / 2) * 2);
      }
    }
    match.refine();
    patches(x, y) = match.flow();
  }
};

/// Tries what the neighbours found, and what the other frame's patches found on their way here.
struct Propagate {
  Level from;
  Level to;
  Grid<Vec2> found;
  Grid<Vec2> opposite;
  int reach;
  Grid<Vec2> patches;

  template <class Lanes>
  CF_PORTABLE void operator()(int x, int y, const Lanes& lanes) const {
    const Patch patch(lanes, x, y);
    const auto row = [&](int j) {
      return median(found.clamped(x - 1, j), found.clamped(x, j), found.clamped(x + 1, j));
    };
    PatchMatch match(patch, from, to, median(row(y - 1), row(y), row(y + 1)));
    match.consider(found(x, y));
    consider_cross(match, found, x, y, reach, 1);
    for (int i = 0; i < 3; ++i) {
      // From where it arrives if it moves as the patch here does, in either frame, or not at all.
      const Vec2 moving = i == 1 ? -opposite(x, y) : found(x, y);
      const Vec2 way = i == 0 ? Vec2{} : moving;
      match.consider(-opposite.nearest(point(x, y) + way * (1.0F / kPatchStride)));
    }
    // What the patch had is refined already.
    constexpr float kRefined = 0.05F;
    if ((match.flow() - found(x, y)).length() > kRefined) match.refine();
    patches(x, y) = match.flow();
  }

 private:
  CF_PORTABLE static Vec2 median(Vec2 a, Vec2 b, Vec2 c) {
    return {clamp(a.x, std::min(b.x, c.x), std::max(b.x, c.x)),
            clamp(a.y, std::min(b.y, c.y), std::max(b.y, c.y))};
  }
};

}  // namespace cudafilters

// Carries the surfaces of both frames to a time between, where the nearest wins each cell.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/interp/trajectory.hpp"
#include "core/util/atomic.hpp"

namespace cudafilters {

/// A cell's depth in the upper half and its position in the lower. The least one wins, in whatever
/// order they arrive.
using Arrival = unsigned long long;
inline constexpr Arrival kNoArrival = ~Arrival{0};

static_assert(kMaxFrameSide <= 1 << 16);

CF_PORTABLE Vec2 rounded(Vec2 way) {
  const Between at(way + Vec2{0.5F, 0.5F});
  return point(at.x, at.y);
}

/// A cell takes several rows of both frames, since starting threads would take longer than this.
struct ClearArrivals {
  static constexpr int kRows = 2;

  Pair<Grid<Arrival>> arrivals;

  CF_PORTABLE void operator()(int x, int band) const {
    for (int y = band * kRows; y < std::min((band + 1) * kRows, arrivals[0].size.height); ++y) {
      arrivals[0](x, y) = arrivals[1](x, y) = kNoArrival;
    }
  }
};

struct Splat {
  Grid<Surface> surfaces;
  int side;
  Trajectories trajectories;
  Grid<Arrival> arrivals;
  bool on_one_cell;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kLeastOverlap = 0.05F;
    constexpr float kOffCentre = 8;
    const Surface surface = surfaces(x, y);
    const Vec2 way = -trajectories.path_of(side, point(x, y), surface.motion).to(side);
    const Between at(point(x, y) + (on_one_cell ? rounded(way) : way));
    CF_UNROLL
    for (int i = 0; i < 4; ++i) {
      const float overlap = (i % 2 == 0 ? 1 - at.fraction.x : at.fraction.x) *
                            (i / 2 == 0 ? 1 - at.fraction.y : at.fraction.y);
      if (overlap < kLeastOverlap || !arrivals.contains(at.x + i % 2, at.y + i / 2)) continue;
      const auto rank = static_cast<std::uint32_t>(
          256 * (surface.depth - kLeastDepth + kOffCentre * (1 - overlap)));
      atomic_min(arrivals(at.x + i % 2, at.y + i / 2),
                 Arrival{rank} << 32 | static_cast<std::uint32_t>(y << 16 | x));
    }
  }
};

/// What arrived at a cell from one frame. Where nothing did, the cell at its place stands in.
struct Carried {
  bool arrived;
  Path path;
  float depth;
};

struct Arrivals {
  Pair<Grid<Arrival>> winners;
  Pair<Grid<Surface>> surfaces;
  Trajectories trajectories;

  CF_PORTABLE Carried operator()(int side, int x, int y) const {
    const Arrival arrival = winners[side](x, y);
    if (arrival != kNoArrival) {
      x = static_cast<int>(arrival & 0xFFFFU);
      y = static_cast<int>(arrival >> 16 & 0xFFFFU);
    }
    const Surface surface = surfaces[side](x, y);
    return {arrival != kNoArrival, trajectories.path_of(side, point(x, y), surface.motion),
            surface.depth};
  }
};

/// What the arrivals say about a cell of the new frame.
struct alignas(4) Role {
  std::int8_t sight;  ///< -1 where only the earlier frame sees the cell, 1 the later, or else 0.
  bool held;          ///< Whether it is still, and nothing passes over it.
  bool veiled;
  std::uint8_t front;  ///< How surely its own two paths hide all others, up to `kInFront`.

  static constexpr int kInFront = 255;
};

/// Gives each cell a path from each frame, or twice the one that is clearly nearer.
struct Resolve {
  Arrivals arrivals;
  Pair<Level> frames;
  Grid<Stillness> stillness;
  Pair<Grid<Path>> paths;
  Grid<Role> roles;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kHidden = 18;
    constexpr float kSurelyInFront = 9.6F;
    const Carried earlier = arrivals(0, x, y);
    const Carried later = arrivals(1, x, y);
    const int sight = (later.arrived ? 1 : 0) - (earlier.arrived ? 1 : 0);
    const float nearer = sight != 0 ? 0 : earlier.depth - later.depth;
    const Path first = sight > 0 || nearer > kHidden ? later.path : earlier.path;
    const Path second = sight < 0 || nearer < -kHidden ? earlier.path : later.path;
    paths[0](x, y) = first;
    paths[1](x, y) = second;

    const float depth = earlier.arrived && later.arrived ? std::max(earlier.depth, later.depth) : 0;
    const float front = clamp(-depth * (1 / kSurelyInFront), 0.0F, 1.0F);
    const Stillness own = stillness(x, y);
    const bool held = is_overlaid(own) ||
                      (own == Stillness::Still && !passes(x, y, first) && !passes(x, y, second));
    roles(x, y) = {static_cast<std::int8_t>(sight), held, own == Stillness::Veil,
                   static_cast<std::uint8_t>(front * Role::kInFront)};
  }

 private:
  /// What passes over a still cell comes from a cell that changes or looks different, and goes to
  /// one. The path is straightened for that, because then none through a black bar does.
  [[nodiscard]] CF_PORTABLE bool passes(int x, int y, const Path& path) const {
    const Vec2 motion = path.motion();
    if (motion.length() < 1) return false;
    const Vec2 back = motion * (dot(path.back, motion) / dot(motion, motion));
    const auto differs = [&](int side, Vec2 way) {
      constexpr float kOtherThing = 20;
      const auto [column, row] = stillness.cell_at(point(x, y) + way);
      return stillness(column, row) == Stillness::Changes ||
             std::abs(frames[side](column, row) - frames[side](x, y)) > kOtherThing;
    };
    return differs(0, back) && differs(1, back + motion);
  }
};

}  // namespace cudafilters

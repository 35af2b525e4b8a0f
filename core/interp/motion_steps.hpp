// From the flow of a pair to the motions that pass each cell at a time between.
//
// A cell has several candidates: what the forward and the backward flow carry there, and what they
// carry to places around it. Each counts by how well the frames agree along it, so that where the
// flow is in doubt the result is a blend of the likely pictures and not one wrong one.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/flow/level.hpp"
#include "core/util/atomic.hpp"

namespace cudafilters {

/// A cell's doubt in the upper half and its index in the lower. The least one wins, in whatever
/// order they arrive.
using Arrival = unsigned long long;
inline constexpr Arrival kNoArrival = ~Arrival{0};

CF_PORTABLE Vec2 rounded(Vec2 way) { return {std::floor(way.x + 0.5F), std::floor(way.y + 0.5F)}; }

struct ClearArrival {
  Grid<Arrival> arrivals;

  CF_PORTABLE void operator()(int x, int y) const { arrivals(x, y) = kNoArrival; }
};

/// Carries a cell `share` of its way. Where surfaces collide, the one that both frames show lies
/// in front of the one that is being covered.
struct Splat {
  Level from;
  Level to;
  Grid<Vec2> flow;
  Grid<Vec2> opposite;
  float share;
  Grid<Arrival> arrivals;
  bool on_one_cell;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kLevelsPerStrayPixel = 2;
    constexpr float kLeastOverlap = 0.05F;
    constexpr float kOffCentre = 4;
    const Vec2 motion = flow(x, y);
    const Vec2 end = point(x, y) + motion;
    const float doubt = std::abs(to.bilinear(end) - from(x, y)) +
                        kLevelsPerStrayPixel * (motion + opposite.nearest(end)).length();
    const Between at(point(x, y) + (on_one_cell ? rounded(motion * share) : motion * share));
    CF_UNROLL
    for (int i = 0; i < 4; ++i) {
      const float overlap = (i % 2 == 0 ? 1 - at.fraction.x : at.fraction.x) *
                            (i / 2 == 0 ? 1 - at.fraction.y : at.fraction.y);
      if (overlap < kLeastOverlap || !arrivals.contains(at.x + i % 2, at.y + i / 2)) continue;
      const auto rank = static_cast<std::uint32_t>(256 * (doubt + kOffCentre * (1 - overlap)));
      atomic_min(arrivals(at.x + i % 2, at.y + i / 2),
                 Arrival{rank} << 32 | static_cast<std::uint32_t>(y * flow.size.width + x));
    }
  }
};

/// The flow of what arrived at a cell. Where nothing did, the flow that starts there stands in.
CF_PORTABLE Vec2 carried(const Grid<Arrival>& arrivals, const Grid<Vec2>& flow, int x, int y) {
  const Arrival arrival = arrivals(x, y);
  return arrival != kNoArrival ? flow.cells[static_cast<std::uint32_t>(arrival)] : flow(x, y);
}

/// The motions from the earlier frame to the later that the two flows carried to a cell.
struct Resolve {
  Pair<Grid<Arrival>> arrivals;
  Pair<Grid<Vec2>> flows;
  Pair<Grid<Vec2>> motions;
  Grid<float> sight;  ///< -1 where only the earlier frame sees the cell, 1 the later, or else 0.

  CF_PORTABLE void operator()(int x, int y) const {
    const Vec2 forward = carried(arrivals[0], flows[0], x, y);
    const Vec2 backward = -carried(arrivals[1], flows[1], x, y);
    const auto sees = [&](int side) { return arrivals[side](x, y) != kNoArrival ? 1 : 0; };
    const int seen = sees(1) - sees(0);
    motions[0](x, y) = seen > 0 ? backward : forward;
    motions[1](x, y) = seen < 0 ? forward : backward;
    sight(x, y) = static_cast<float>(seen);
  }
};

inline constexpr int kMaxCandidates = 10;

struct Candidates {
  static constexpr int kFar = 14;
  static constexpr int kNear = 5;

  Pair<Grid<Vec2>> motions;
  int count;

  // Where each is read. As members, a kernel can index them without a copy in local memory.
  std::array<int, kMaxCandidates> horizontal{0, 0, kFar, 0, -kFar, 0, kNear, kNear, -kNear, -kNear};
  std::array<int, kMaxCandidates> vertical{0, 0, 0, kFar, 0, -kFar, kNear, -kNear, -kNear, kNear};

  CF_PORTABLE Vec2 operator()(int index, int x, int y) const {
    return motions[index % 2].clamped(x + horizontal[index], y + vertical[index]);
  }
};

/// The sight, and then a value for each candidate.
using Evidence = std::array<Grid<float>, 1 + kMaxCandidates>;

struct MeasureMismatch {
  Pair<Level> frames;
  Candidates candidates;
  float phase;
  Evidence evidence;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kOutside = 10;  // Stands in where a frame does not reach.
    const Size size = frames[0].size();
    for (int i = 0; i < candidates.count; ++i) {
      const Vec2 motion = candidates(i, x, y);
      const Vec2 before = point(x, y) - motion * phase;
      const Vec2 after = before + motion;
      evidence[1 + i](x, y) = shows(size, before) && shows(size, after)
                                  ? std::abs(frames[0].bilinear(before) - frames[1].bilinear(after))
                                  : kOutside;
    }
  }
};

/// Evidence is pooled over a square of this radius.
inline constexpr int kPoolRadius = 3;

/// The mean along a row or a column.
template <int Horizontal, int Vertical>
CF_PORTABLE float pooled(const Grid<float>& values, int x, int y) {
  float sum = 0;
  CF_UNROLL
  for (int i = -kPoolRadius; i <= kPoolRadius; ++i) {
    sum += values(Horizontal == 0 ? x : clamp(x + i, 0, values.size.width - 1),
                  Vertical == 0 ? y : clamp(y + i, 0, values.size.height - 1));
  }
  return sum * (1.0F / (2 * kPoolRadius + 1));
}

struct PoolHorizontally {
  Evidence source;
  int count;
  Evidence target;

  CF_PORTABLE void operator()(int x, int y) const {
    for (int i = 0; i <= count; ++i) target[i](x, y) = pooled<1, 0>(source[i], x, y);
  }
};

/// Finishes the pooling, and makes each mismatch into a weight.
struct Weigh {
  Evidence source;
  int count;
  Evidence target;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kMismatchFloor = 1;
    const float sight = clamp(pooled<0, 1>(source[0], x, y), -1.0F, 1.0F);
    target[0](x, y) = sight;
    for (int i = 1; i <= count; ++i) {
      const float mismatch = kMismatchFloor + pooled<0, 1>(source[i], x, y);
      // Where one frame is blind, agreement is chance, and only the cell's own motions count.
      target[i](x, y) = (i <= 2 ? 1 : 1 - std::abs(sight)) / (mismatch * std::sqrt(mismatch));
    }
  }
};

}  // namespace cudafilters

// The steps that make a picture between two others from their flow in both directions.
#pragma once

#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>

#include "core/interp/grid.hpp"

namespace cudafilters {

/// Motion that arrived at a pixel, in fixed point so that the order of arrival cannot matter.
struct Splat {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t weight = 0;
};

inline constexpr float kSplatUnitsPerPixel = 256;

CF_PORTABLE void add_atomically(std::int64_t& sum, std::int64_t value) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&sum), static_cast<unsigned long long>(value));
#else
  std::atomic_ref(sum).fetch_add(value, std::memory_order_relaxed);
#endif
}

struct ClearSplat {
  Grid<Splat> splats;

  CF_PORTABLE void operator()(int x, int y) const { splats(x, y) = {}; }
};

/// Carries a pixel's flow `share` of its way. Where surfaces collide, the one that both frames
/// show outweighs the one that is being covered.
struct SplatFlow {
  Grid<float> from;
  Grid<float> to;
  Grid<Vec2> flow;
  float share;
  Grid<Splat> splats;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kFullWeight = 65536;
    constexpr float kHalvingError = 4;
    const Vec2 motion = flow(x, y);
    const float error = (to.bilinear(point(x, y) + motion) - from(x, y)) / kHalvingError;
    const float trust = kFullWeight / (1 + error * error);
    const Between at(point(x, y) + motion * share);
    for (int j = 0; j < 2; ++j) {
      for (int i = 0; i < 2; ++i) {
        if (!splats.contains(at.x + i, at.y + j)) continue;
        const float overlap = (i == 0 ? 1 - at.fraction.x : at.fraction.x) *
                              (j == 0 ? 1 - at.fraction.y : at.fraction.y);
        const auto weight = static_cast<std::int64_t>(trust * overlap);
        Splat& splat = splats(at.x + i, at.y + j);
        add_atomically(splat.x, weight * static_cast<std::int64_t>(motion.x * kSplatUnitsPerPixel));
        add_atomically(splat.y, weight * static_cast<std::int64_t>(motion.y * kSplatUnitsPerPixel));
        add_atomically(splat.weight, weight);
      }
    }
  }
};

/// The motion, from the earlier frame to the later, of whatever passes a pixel at the new time.
struct ResolveSplat {
  Grid<Splat> splats;
  Grid<Vec2> flow;  ///< Stands in where nothing arrived.
  float direction;  ///< 1 for forward flow, -1 for backward.
  Grid<Vec2> motion;

  CF_PORTABLE void operator()(int x, int y) const {
    const Splat splat = splats(x, y);
    Vec2 mean = flow(x, y);
    if (splat.weight > 0) {
      mean = Vec2{static_cast<float>(splat.x), static_cast<float>(splat.y)} *
             (1 / (static_cast<float>(splat.weight) * kSplatUnitsPerPixel));
    }
    motion(x, y) = mean * direction;
  }
};

/// The share of the second of two motions: each counts by how well the frames agree along it.
struct WeighMotions {
  Grid<float> earlier;
  Grid<float> later;
  std::array<Grid<Vec2>, 2> motions;
  float phase;
  Grid<float> shares;

  CF_PORTABLE void operator()(int x, int y) const {
    const float first = mismatch(motions[0](x, y), x, y);
    shares(x, y) = first / (first + mismatch(motions[1](x, y), x, y));
  }

 private:
  [[nodiscard]] CF_PORTABLE float mismatch(Vec2 motion, int x, int y) const {
    constexpr int kRadius = 2;
    constexpr float kNoiseFloor = 25;
    const Between before(point(x, y) - motion * phase);
    const Between after(point(x, y) + motion * (1 - phase));
    float sum = kNoiseFloor;
    for (int j = -kRadius; j <= kRadius; ++j) {
      for (int i = -kRadius; i <= kRadius; ++i) {
        sum += std::abs(earlier.bilinear(before.x + i, before.y + j, before.fraction) -
                        later.bilinear(after.x + i, after.y + j, after.fraction));
      }
    }
    return sum;
  }
};

/// Samples both frames along both motions, bicubically, and blends the four.
struct WarpPixel {
  Plane earlier;
  Plane later;
  Plane target;
  std::array<Grid<Vec2>, 2> motions;
  Grid<float> shares;
  Vec2 cells_per_sample;  ///< The motion grids' resolution over this plane's.
  float phase;

  CF_PORTABLE void operator()(int x, int y) const {
    const Vec2 here = point(x, y);
    const Vec2 cell{(here.x + 0.5F) * cells_per_sample.x - 0.5F,
                    (here.y + 0.5F) * cells_per_sample.y - 0.5F};
    const float second_share = shares.bilinear(cell);
    Levels sum{};
    for (int i = 0; i < 2; ++i) {
      const Vec2 in_cells = motions[i].bilinear(cell);
      const Vec2 motion{in_cells.x / cells_per_sample.x, in_cells.y / cells_per_sample.y};
      const Vec2 before = here - motion * phase;
      const Vec2 after = here + motion * (1 - phase);
      // What enters or leaves the frame is taken from the side that shows it.
      float later_share = phase;
      if (inside(before) != inside(after)) later_share = inside(after) ? 1 : 0;
      const float share = i == 0 ? 1 - second_share : second_share;
      accumulate(sum, earlier, before, share * (1 - later_share));
      accumulate(sum, later, after, share * later_share);
    }
    for (int channel = 0; channel < target.channels; ++channel) {
      target.set_level(x, y, channel, nearest_level(sum[channel], target.sample));
    }
  }

 private:
  using Levels = std::array<float, kMaxChannels>;

  [[nodiscard]] CF_PORTABLE bool inside(Vec2 at) const {
    const Vec2 end = point(target.width, target.height);
    return at.x > -1 && at.y > -1 && at.x < end.x && at.y < end.y;
  }

  CF_PORTABLE static std::array<float, 4> catmull_rom(float t) {
    return {((1 - 0.5F * t) * t - 0.5F) * t, (1.5F * t - 2.5F) * t * t + 1,
            ((2 - 1.5F * t) * t + 0.5F) * t, (0.5F * t - 0.5F) * t * t};
  }

  CF_PORTABLE static void accumulate(Levels& sum, const Plane& plane, Vec2 position, float share) {
    const Between at(position);
    const std::array<float, 4> across = catmull_rom(at.fraction.x);
    const std::array<float, 4> down = catmull_rom(at.fraction.y);
    for (int channel = 0; channel < plane.channels; ++channel) {
      CF_UNROLL
      for (int j = 0; j < 4; ++j) {
        const int y = limit(at.y + j - 1, 0, plane.height - 1);
        float row = 0;
        CF_UNROLL
        for (int i = 0; i < 4; ++i) {
          const int x = limit(at.x + i - 1, 0, plane.width - 1);
          row += across[i] * static_cast<float>(plane.level(x, y, channel));
        }
        sum[channel] += share * down[j] * row;
      }
    }
  }
};

}  // namespace cudafilters

// Weighs the paths that may pass each cell of a new frame.
//
// A cell's candidates are its own two paths, those of places around it, and those that coarser
// scales found. Each counts by how well the frames agree along it, so that where the flow is in
// doubt the result is a blend of the likely pictures and not one wrong one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/interp/short_float.hpp"
#include "core/interp/splat_steps.hpp"

namespace cudafilters {

inline constexpr int kMaxCandidates = 14;

/// Where one candidate of every cell is read.
struct PathCandidate {
  Grid<Path> paths;
  int shift;  ///< A cell of `paths` is 2^shift cells of the new frame a side.
  int horizontal;
  int vertical;
  float prior;

  CF_PORTABLE Path operator()(int x, int y) const {
    const Path path = paths.clamped((x >> shift) + horizontal, (y >> shift) + vertical);
    const auto scale = static_cast<float>(1 << shift);
    return {path.back * scale, path.onward * scale};
  }
};

/// The first two are the cell's own.
struct Candidates {
  std::array<PathCandidate, kMaxCandidates> all;
  int count;
};

/// The samples that a cell of the new frame is the weighted mean of.
struct alignas(16) Recipe {
  Path path;  ///< The mean of the candidates that are like the first. In most of a picture all are.
  Vec2 weights;          ///< Of the earlier and the later frame along it.
  float fade;            ///< The weight of both frames in place.
  std::uint32_t others;  ///< A bit for each candidate that has weights of its own.

  /// In `others`: each frame is also sampled at the other one's place, and that is subtracted.
  static constexpr std::uint32_t kCrossed = 1;
};

/// A way of fewer pixels than this is none.
inline constexpr float kAtRest = 0.06F;

/// A value for each cell and candidate.
template <class T>
struct PerCandidate {
  T* values;
  Size size;

  CF_PORTABLE Grid<T> operator[](int index) const { return {values + index * size.area(), size}; }
};

/// How far each frame shows a cell along a path.
struct Visibility {
  Pair<Grid<Surface>> surfaces;

  CF_PORTABLE Vec2 operator()(int x, int y, const Path& path) const {
    return {in_frame(0, point(x, y) + path.back, path.motion()),
            in_frame(1, point(x, y) + path.onward, -path.motion())};
  }

 private:
  /// A place that surely has another motion shows another thing.
  [[nodiscard]] CF_PORTABLE float in_frame(int side, Vec2 place, Vec2 motion) const {
    constexpr float kOutside = 0.002F;
    constexpr float kSlack = 9.9F;
    constexpr float kTighten = 0.1F;
    constexpr float kFarOff = 18;
    const Surface surface = surfaces[side].nearest(place);
    const float slack = kSlack * std::max(1 - kTighten * surface.grip, 0.1F);
    const float off = clamp((surface.motion - motion).length() - slack, 0.0F, kFarOff);
    return shows(surfaces[side].size, place) ? 1 / (1 + surface.grip * off * off) : kOutside;
  }
};

/// Starts the recipes, with visibilities in the place of weights, and measures how far the frames
/// differ along each candidate.
struct CompareFrames {
  Pair<Level> frames;
  Visibility visibility;
  Candidates candidates;
  Grid<Recipe> recipes;
  PerCandidate<ShortVec2> weights;
  PerCandidate<ShortFloat> mismatches;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kSamePath = 1.5F;
    const Path first = candidates.all[0](x, y);
    const Vec2 first_seen = visibility(x, y, first);
    const float first_mismatch = mismatch(x, y, first, first_seen);
    mismatches[0](x, y) = ShortFloat(first_mismatch);
    Path offset{};
    float joined = 1;
    std::uint32_t others = 0;
    for (int i = 1; i < candidates.count; ++i) {
      const Path path = candidates.all[i](x, y);
      const float prior = candidates.all[i].prior;
      const Path apart{path.back - first.back, path.onward - first.onward};
      if (apart.back.length() + apart.onward.length() <= kSamePath) {
        offset = {offset.back + apart.back * prior, offset.onward + apart.onward * prior};
        joined += prior;
        mismatches[i](x, y) = ShortFloat(first_mismatch);
      } else {
        const Vec2 seen = visibility(x, y, path);
        weights[i](x, y) = ShortVec2(seen * prior);
        mismatches[i](x, y) = ShortFloat(mismatch(x, y, path, seen));
        others |= 1U << i;
      }
    }
    const float share = 1 / joined;
    recipes(x, y) = {{first.back + offset.back * share, first.onward + offset.onward * share},
                     first_seen * joined,
                     0,
                     others};
  }

 private:
  [[nodiscard]] CF_PORTABLE float mismatch(int x, int y, const Path& path, Vec2 seen) const {
    constexpr float kUnseen = 2.6F;  // Stands in where a frame does not show the cell.
    constexpr float kBothSee = 5;
    const float difference = std::abs(frames[0].bilinear(point(x, y) + path.back) -
                                      frames[1].bilinear(point(x, y) + path.onward));
    return mix(+kUnseen, difference, std::min(kBothSee * std::min(seen.x, seen.y), 1.0F));
  }
};

/// The means over the cells nearest to each patch: of each candidate's mismatch, and after those of
/// the sight. Each of them has the rows of a grid of patches.
struct PoolEvidence {
  PerCandidate<ShortFloat> mismatches;
  Grid<Role> roles;
  int count;
  PerCandidate<float> pooled;

  CF_PORTABLE void operator()(int column, int stacked_row) const {
    constexpr int kCells = kPatchStride * kPatchStride;
    const int index = stacked_row / pooled.size.height;
    const int row = stacked_row % pooled.size.height;
    const auto mean = [&](const auto& value) {
      float sum = 0;
      CF_UNROLL
      for (int i = 0; i < kCells; ++i) {
        sum += value(first_pixel_near(column) + i % kPatchStride,
                     first_pixel_near(row) + i / kPatchStride);
      }
      return sum * (1.0F / kCells);
    };
    pooled[index](column, row) =
        index < count ? mean([&](int x, int y) { return mismatches[index].clamped(x, y).get(); })
                      : mean([&](int x, int y) { return roles.clamped(x, y).sight; });
  }
};

/// A value of the patches at a cell.
CF_PORTABLE float between_patches(const Grid<float>& patches, int x, int y) {
  const float* above = &patches(x / kPatchStride, y / kPatchStride);
  const float* below = above + patches.size.width;
  const Vec2 share =
      (point(x % kPatchStride, y % kPatchStride) + Vec2{0.5F, 0.5F}) * (1.0F / kPatchStride);
  return mix(mix(above[0], above[1], share.x), mix(below[0], below[1], share.x), share.y);
}

/// Makes the visibilities into weights.
struct Weigh {
  PerCandidate<ShortFloat> mismatches;
  PerCandidate<float> pooled;
  Grid<Role> roles;
  Grid<float> unexplained;
  Grid<Vec2> behind;
  int count;
  float phase;
  Grid<Recipe> recipes;
  PerCandidate<ShortVec2> weights;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kMismatchFloor = 9.9F;
    constexpr float kFloorPerCell = 0.82F;
    constexpr float kOwnCell = 0.31F;
    constexpr float kSightGain = 0.6F;
    constexpr float kLeastFade = 0.0086F;
    constexpr float kNegligible = 0.02F;
    const Role role = roles(x, y);
    const float fades = between_patches(unexplained, x, y);
    if (role.held || fades == 1) {
      recipes(x, y) = role.veiled && fades == 0 ? through_veil(x, y) : Recipe{{}, {}, 1, 0};
      return;
    }
    Recipe recipe = recipes(x, y);
    const float exposed = 1 - static_cast<float>(role.front) * (1.0F / Role::kInFront);
    const float sight = kSightGain * between_patches(pooled[count], x, y);
    const float later = mix(phase, sight > 0 ? 1.0F : 0.0F, std::abs(sight) * exposed);
    // The faster things move, the less a good match says of where they are in between.
    const float floor = kMismatchFloor + kFloorPerCell * recipe.path.motion().length();
    const auto weigh = [&](int i, Vec2 seen) {
      const float mismatch =
          mix(between_patches(pooled[i], x, y), mismatches[i](x, y).get(), kOwnCell);
      return Vec2{seen.x * (1 - later), seen.y * later} *
             ((i < 2 ? 1 : exposed) * squared(floor / (floor + mismatch)));
    };
    recipe.weights = weigh(0, recipe.weights);
    float total = recipe.weights.length();
    for (int i = 1; recipe.others >> i != 0; ++i) {
      if ((recipe.others >> i & 1) == 0) continue;
      const Vec2 weight = weigh(i, weights[i](x, y).get());
      if (weight.length() > kNegligible * total) {
        weights[i](x, y) = ShortVec2(weight);
        total += weight.length();
      } else {
        recipe.others &= ~(1U << i);
      }
    }
    // Where nothing else shows the cell, it fades too.
    recipe.fade = total * fades / (1 - fades) + std::max(kLeastFade - kNegligible * total, 0.0F);
    recipes(x, y) = recipe;
  }

 private:
  /// The difference of the frames at a place has nothing of an overlay. At each end of the
  /// background's path it has what passes here, which thus sharpens the fade.
  [[nodiscard]] CF_PORTABLE Recipe through_veil(int x, int y) const {
    constexpr float kShowsThrough = 0.8F;
    const Vec2 motion = behind(nearest_patch(x), nearest_patch(y));
    const float weight = kShowsThrough * phase * (1 - phase);
    return {{motion * -phase, motion * (1 - phase)}, {weight, weight}, 1, Recipe::kCrossed};
  }
};

/// The recipes for flow that is not in doubt.
struct FollowFlow {
  Arrivals arrivals;
  Grid<Recipe> recipes;

  CF_PORTABLE void operator()(int x, int y) const {
    const Carried earlier = arrivals(0, x, y);
    const Carried later = arrivals(1, x, y);
    const Path path = later.arrived && !earlier.arrived ? later.path : earlier.path;
    const auto reaches = [&](Vec2 way) { return shows(recipes.size, point(x, y) + way); };
    float share = arrivals.trajectories.phase;
    if (earlier.arrived != later.arrived) share = later.arrived ? 1 : 0;
    if (reaches(path.back) != reaches(path.onward)) share = reaches(path.onward) ? 1 : 0;
    recipes(x, y) = {path, {1 - share, share}, 0, 0};
  }
};

}  // namespace cudafilters

// A patch of one image, and its search for the displacement that best matches another.
//
// A row of the patch is one value of `Lanes::Row`: a vector on the CPU, and on the GPU a float in
// each of eight threads. `lanes.load(address)` reads one, and `lanes.sum(row)` adds it up in the
// same order on both.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "core/flow/level.hpp"

namespace cudafilters {

inline constexpr int kPatchSide = 8;
inline constexpr int kPatchStride = 4;
inline constexpr float kPerPatchPixel = 1.0F / (kPatchSide * kPatchSide);

inline constexpr float kAnyMean = 1000;

static_assert(kPatchSide < Level::kBorder);

/// Patch (x, y) is centred on the corner (x, y) * kPatchStride, so four cover every pixel.
inline Size patch_grid(Size image) {
  return {ceil_div(image.width, kPatchStride) + 1, ceil_div(image.height, kPatchStride) + 1};
}

CF_PORTABLE int nearest_patch(int pixel) { return (pixel + kPatchStride / 2) / kPatchStride; }

CF_PORTABLE int first_pixel_near(int patch) { return patch * kPatchStride - kPatchStride / 2; }

template <class Lanes>
class Patch {
 public:
  using Row = Lanes::Row;
  using Rows = std::array<Row, kPatchSide>;

  CF_PORTABLE Patch(const Lanes& lanes, int x, int y)
      : lanes_(lanes),
        left_(x * kPatchStride - kPatchSide / 2),
        top_(y * kPatchStride - kPatchSide / 2) {}

  /// `horizontal` and `vertical` are within a pixel.
  [[nodiscard]] CF_PORTABLE Rows read(const Level& image, int horizontal = 0,
                                      int vertical = 0) const {
    return rows(
        [&](int y) { return lanes_.load(&image(left_ + horizontal, top_ + vertical + y)); });
  }

  /// `flow` is in whole pixels.
  [[nodiscard]] CF_PORTABLE Rows read_moved(const Level& image, Vec2 flow) const {
    const float* window = image.window(Between(point(left_, top_) + flow));
    return rows([&](int y) { return lanes_.load(window + y * image.stride()); });
  }

  [[nodiscard]] CF_PORTABLE Rows sample(const Level& image, Vec2 flow) const {
    const Between at(point(left_, top_) + flow);
    const float* window = image.window(at);
    const auto line = [&](int y) {
      const float* start = window + y * image.stride();
      return mix(lanes_.load(start), lanes_.load(start + 1), at.fraction.x);
    };
    Row below = line(0);
    return rows([&](int y) {
      const Row above = below;
      below = line(y + 1);
      return mix(above, below, at.fraction.y);
    });
  }

  /// Of `row(y)` over the whole patch.
  template <class Function>
  [[nodiscard]] CF_PORTABLE float mean(const Function& row) const {
    Row total = row(0);
    CF_UNROLL
    for (int y = 1; y < kPatchSide; ++y) total = total + row(y);
    return lanes_.sum(total) * kPerPatchPixel;
  }

  [[nodiscard]] CF_PORTABLE float mean_magnitude(const Rows& values) const {
    using std::abs;
    return mean([&](int y) { return abs(values[y]); });
  }

  /// `first - second`, less as much of its mean as is within `forgiven` levels.
  [[nodiscard]] CF_PORTABLE Rows difference(const Rows& first, const Rows& second,
                                            float forgiven) const {
    const Rows plain = rows([&](int y) { return first[y] - second[y]; });
    const Row offset(clamp(mean([&](int y) { return plain[y]; }), -forgiven, forgiven));
    return rows([&](int y) { return plain[y] - offset; });
  }

 private:
  template <class Function>
  CF_PORTABLE static Rows rows(const Function& row) {
    Rows result;
    CF_UNROLL
    for (int y = 0; y < kPatchSide; ++y) result[y] = row(y);
    return result;
  }

  Lanes lanes_;
  int left_;
  int top_;
};

template <class Lanes>
class PatchMatch {
 public:
  /// Where the picture leaves a doubt, the result is near `expected`.
  CF_PORTABLE PatchMatch(const Patch<Lanes>& patch, const Level& from, const Level& to,
                         Vec2 expected)
      : patch_(patch),
        from_(from),
        to_(to),
        levels_(patch.read(from)),
        forgiven_(forgiven_for(patch, levels_)),
        expected_(expected) {
    take_if_better(expected, residual(expected));
  }

  /// Ties keep the earlier, so a still patch stays still.
  CF_PORTABLE void consider(Vec2 flow) {
    constexpr float kLeftToRefine = 0.2F;
    if ((flow - best_).length() > kLeftToRefine) take_if_better(flow, residual(flow));
  }

  /// Takes `flow` if it belongs to another thing and fits as well, as in a pattern that repeats.
  CF_PORTABLE void prefer(Vec2 flow) {
    constexpr float kFarOff = 6;
    if ((flow - best_).length() < kFarOff) return;
    const float cost = patch_.mean_magnitude(residual(flow));
    if (cost > cost_) return;
    expected_ = best_ = flow;
    cost_ = cost;
  }

  /// Of a displacement by whole pixels.
  [[nodiscard]] CF_PORTABLE float cost_of_whole(Vec2 flow) const {
    return cost_of(flow, patch_.difference(patch_.read_moved(to_, flow), levels_, forgiven_));
  }

  /// Inverse Gauss-Newton steps for as long as they help.
  CF_PORTABLE void refine() {
    constexpr int kMaxSteps = 4;
    constexpr float kMaxStride = 2;
    constexpr float kDamping = 40;  // Keeps flat patches and straight edges from sliding.
    constexpr float kSettled = 0.02F;

    // These are twice the gradients.
    const Rows horizontal =
        patch_.difference(patch_.read(from_, 1, 0), patch_.read(from_, -1, 0), kAnyMean);
    const Rows vertical =
        patch_.difference(patch_.read(from_, 0, 1), patch_.read(from_, 0, -1), kAnyMean);
    const float xx = dot(horizontal, horizontal) + kDamping;
    const float xy = dot(horizontal, vertical);
    const float yy = dot(vertical, vertical) + kDamping;
    const float gain = 2 / (xx * yy - xy * xy);

    Rows error = residual(best_);
    for (int i = 0; i < kMaxSteps; ++i) {
      const Vec2 slope = Vec2{dot(horizontal, error), dot(vertical, error)} * gain;
      const Vec2 step{clamp(yy * slope.x - xy * slope.y, -kMaxStride, kMaxStride),
                      clamp(xx * slope.y - xy * slope.x, -kMaxStride, kMaxStride)};
      if (step.length() < kSettled) return;
      error = residual(best_ - step);
      if (!take_if_better(best_ - step, error)) return;
    }
  }

  [[nodiscard]] CF_PORTABLE Vec2 flow() const { return best_; }

 private:
  using Rows = Patch<Lanes>::Rows;

  /// The light changes between frames. But a plain thing has only its brightness to be known by.
  CF_PORTABLE static float forgiven_for(const Patch<Lanes>& patch, const Rows& levels) {
    constexpr float kAlways = 6;
    constexpr float kPerContrast = 4;
    return kAlways + kPerContrast * patch.mean_magnitude(patch.difference(levels, {}, kAnyMean));
  }

  [[nodiscard]] CF_PORTABLE float dot(const Rows& first, const Rows& second) const {
    return patch_.mean([&](int y) { return first[y] * second[y]; });
  }

  [[nodiscard]] CF_PORTABLE Rows residual(Vec2 flow) const {
    return patch_.difference(patch_.sample(to_, flow), levels_, forgiven_);
  }

  [[nodiscard]] CF_PORTABLE float cost_of(Vec2 flow, const Rows& error) const {
    constexpr float kLevelsPerPixel = 0.1F;
    constexpr float kAnotherObject = 6.6F;
    const float surprise = clamp((flow - expected_).length(), 0.0F, kAnotherObject);
    return patch_.mean_magnitude(error) + kLevelsPerPixel * surprise;
  }

  CF_PORTABLE bool take_if_better(Vec2 flow, const Rows& error) {
    const float cost = cost_of(flow, error);
    if (cost >= cost_) return false;
    best_ = flow;
    cost_ = cost;
    return true;
  }

  const Patch<Lanes>& patch_;
  const Level& from_;
  const Level& to_;
  Rows levels_;
  float forgiven_;
  Vec2 expected_;
  Vec2 best_;
  float cost_ = std::numeric_limits<float>::infinity();
};

}  // namespace cudafilters

// The steps of dense inverse search (Kroeger et al. 2016), each for one cell of its output.
// Luma is in 8-bit levels whatever the format, and flow in pixels of its own pyramid level.
#pragma once

#include <array>
#include <cmath>

#include "core/interp/grid.hpp"
#include "core/luma.hpp"

namespace cudafilters {

inline constexpr int kPatchSide = 8;
inline constexpr int kPatchStride = 4;
inline constexpr int kPatchArea = kPatchSide * kPatchSide;

/// The mean luma of a square of `factor` pixels a side.
struct ReadLuma {
  Luma luma;
  int factor;
  float to_8_bits;
  Grid<float> target;

  CF_PORTABLE void operator()(int x, int y) const {
    int sum = 0;
    const Size frame = luma.size();
    luma.visit([&](auto luma_at) {
      for (int j = 0; j < factor; ++j) {
        for (int i = 0; i < factor; ++i) {
          sum += luma_at(limit(x * factor + i, 0, frame.width - 1),
                         limit(y * factor + j, 0, frame.height - 1));
        }
      }
    });
    target(x, y) = static_cast<float>(sum) * to_8_bits / static_cast<float>(factor * factor);
  }
};

/// The next pyramid level, through the binomial filter 1 3 3 1.
struct Halve {
  Grid<float> source;
  Grid<float> target;

  CF_PORTABLE void operator()(int x, int y) const {
    const auto row = [&](int j) {
      const auto at = [&](int i) { return source.clamped(2 * x + i, 2 * y + j); };
      return at(-1) + 3 * (at(0) + at(1)) + at(2);
    };
    target(x, y) = (row(-1) + 3 * (row(0) + row(1)) + row(2)) / 64;
  }
};

/// A patch of one image, and its search for the displacement that best matches another.
class PatchMatch {
 public:
  CF_PORTABLE PatchMatch(Grid<float> from, Grid<float> to, int left, int top)
      : to_(to), left_(left), top_(top) {
    for (int i = 0; i < kPatchArea; ++i) {
      const int x = left + i % kPatchSide;
      const int y = top + i / kPatchSide;
      levels_[i] = from.clamped(x, y);
      gradients_[i] = Vec2{from.clamped(x + 1, y) - from.clamped(x - 1, y),
                           from.clamped(x, y + 1) - from.clamped(x, y - 1)} *
                      0.5F;
      mean_gradient_ = mean_gradient_ + gradients_[i] * (1.0F / kPatchArea);
    }
    for (Vec2& gradient : gradients_) {
      gradient = gradient - mean_gradient_;
      xx_ += gradient.x * gradient.x;
      xy_ += gradient.x * gradient.y;
      yy_ += gradient.y * gradient.y;
    }
    best_ = evaluate({});
  }

  /// Takes `flow` if it matches better. Ties keep the earlier, so a still patch stays still.
  CF_PORTABLE bool consider(Vec2 flow) {
    const Fit fit = evaluate(flow);
    if (fit.cost >= best_.cost) return false;
    best_ = fit;
    return true;
  }

  /// Gauss-Newton steps for as long as they help.
  CF_PORTABLE void refine() {
    constexpr int kMaxSteps = 8;
    constexpr float kMaxStride = 2;
    const float determinant = xx_ * yy_ - xy_ * xy_;
    for (int i = 0; i < kMaxSteps; ++i) {
      const Vec2 slope = best_.slope;
      const Vec2 step{
          limit((yy_ * slope.x - xy_ * slope.y) / determinant, -kMaxStride, kMaxStride),
          limit((xx_ * slope.y - xy_ * slope.x) / determinant, -kMaxStride, kMaxStride)};
      if (!consider(best_.flow - step)) return;
    }
  }

  [[nodiscard]] CF_PORTABLE Vec2 flow() const { return best_.flow; }

 private:
  /// Keeps the normal equations solvable on flat patches and straight edges.
  static constexpr float kDamping = 16;

  struct Fit {
    Vec2 flow;
    Vec2 slope;
    float cost = 0;
  };

  [[nodiscard]] CF_PORTABLE Fit evaluate(Vec2 flow) const {
    // Most of a difference in mean is forgiven, since lighting changes between frames.
    constexpr float kForgivenMean = 0.9F;
    const Between at(point(left_, top_) + flow);
    Fit fit{.flow = flow, .slope = {}};
    float sum = 0;
    for (int i = 0; i < kPatchArea; ++i) {
      const float difference =
          to_.bilinear(at.x + i % kPatchSide, at.y + i / kPatchSide, at.fraction) - levels_[i];
      sum += difference;
      fit.cost += difference * difference;
      fit.slope = fit.slope + gradients_[i] * difference;
    }
    fit.cost -= kForgivenMean * sum * sum / kPatchArea;
    return fit;
  }

  Grid<float> to_;
  int left_;
  int top_;
  std::array<float, kPatchArea> levels_{};
  std::array<Vec2, kPatchArea> gradients_{};
  Vec2 mean_gradient_;
  float xx_ = kDamping;
  float xy_ = 0;
  float yy_ = kDamping;
  Fit best_;
};

/// Patch (x, y) starts at pixel (x - 1, y - 1) * kPatchStride, so four cover every pixel.
CF_PORTABLE Size patch_grid(Size image) {
  return {ceil_div(image.width, kPatchStride) + 1, ceil_div(image.height, kPatchStride) + 1};
}

/// Starts from the coarser level's flow here and nearby, or on the coarsest from a full search.
struct SearchPatch {
  Grid<float> from;
  Grid<float> to;
  Grid<Vec2> coarser;
  Grid<Vec2> patches;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr int kSearchRadius = 4;
    constexpr int kNeighbourDistance = 4;
    PatchMatch match(from, to, (x - 1) * kPatchStride, (y - 1) * kPatchStride);
    if (coarser.cells == nullptr) {
      for (int j = -kSearchRadius; j <= kSearchRadius; ++j) {
        for (int i = -kSearchRadius; i <= kSearchRadius; ++i) match.consider(point(i, j));
      }
    } else {
      const auto inherit = [&](int i, int j) {
        match.consider(coarser.clamped(x * kPatchStride / 2 + i, y * kPatchStride / 2 + j) * 2);
      };
      inherit(0, 0);
      inherit(-kNeighbourDistance, 0);
      inherit(kNeighbourDistance, 0);
      inherit(0, -kNeighbourDistance);
      inherit(0, kNeighbourDistance);
    }
    match.refine();
    patches(x, y) = match.flow();
  }
};

/// A pixel's flow is the mean of the patches around it, weighted by how well each fits there.
struct Densify {
  Grid<float> from;
  Grid<float> to;
  Grid<Vec2> patches;
  Grid<Vec2> flow;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kNoiseLevel = 4;
    Vec2 sum;
    float total = 0;
    for (int j = -1; j <= 2; ++j) {
      for (int i = -1; i <= 2; ++i) {
        const Vec2 candidate = patches.clamped(x / kPatchStride + i, y / kPatchStride + j);
        const float error = std::abs(to.bilinear(point(x, y) + candidate) - from(x, y));
        const float weight = 1 / (kNoiseLevel + error);
        sum = sum + candidate * weight;
        total += weight;
      }
    }
    flow(x, y) = sum * (1 / total);
  }
};

}  // namespace cudafilters

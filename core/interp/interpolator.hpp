#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/interp/flow_steps.hpp"
#include "core/interp/warp_steps.hpp"

namespace cudafilters {

/// Runs the flow and warp steps in order, on either backend.
///
/// An executor has `for_each(size, step)`, which calls `step(x, y)` for every cell in any order,
/// and a scratch `Buffer<T>` with `reserve(count)`.
template <class Executor>
class Interpolator {
 public:
  explicit Interpolator(Executor executor) : executor_(executor) {}

  void estimate_motion(const Picture& earlier, const Picture& later) {
    lay_out_pyramid(earlier.size());
    build_pyramid(earlier, sides_[0]);
    build_pyramid(later, sides_[1]);
    estimate_flow(sides_[0], sides_[1]);
    estimate_flow(sides_[1], sides_[0]);
  }

  void interpolate(const Picture& earlier, const Picture& later, float phase,
                   const Picture& target) {
    const std::array motions{carry_flow(sides_[0], sides_[1], phase, 1),
                             carry_flow(sides_[1], sides_[0], 1 - phase, -1)};
    const Grid<float> shares = grid_in(shares_, levels_[0]);
    executor_.for_each(shares.size,
                       WeighMotions{sides_[0].luma[0], sides_[1].luma[0], motions, phase, shares});
    for (int i = 0; i < target.plane_count(); ++i) {
      const PlaneFormat& format = target.format->planes[i];
      const Vec2 cells_per_sample =
          point(format.step_x, format.step_y) * (1 / static_cast<float>(factor_));
      executor_.for_each(target.planes[i].size(),
                         WarpPixel{earlier.planes[i], later.planes[i], target.planes[i], motions,
                                   shares, cells_per_sample, phase});
    }
  }

 private:
  /// Flow is estimated at no more than this many pixels; finer detail of it hardly shows.
  static constexpr Size kFinestLevel{960, 540};
  static constexpr int kCoarsestSide = 48;

  template <class T>
  using Buffer = Executor::template Buffer<T>;

  /// One frame of the pair, with the flow that starts in it.
  struct Side {
    std::vector<Grid<float>> luma;
    Grid<Vec2> flow;
    Buffer<float> luma_storage;
    std::array<Buffer<Vec2>, 2> flow_storage;
    Buffer<Vec2> motion_storage;
  };

  static Size halved(Size size) { return {ceil_div(size.width, 2), ceil_div(size.height, 2)}; }

  void lay_out_pyramid(Size size) {
    for (factor_ = 1; size.area() > kFinestLevel.area(); factor_ *= 2) size = halved(size);
    levels_.assign(1, size);
    while (std::max(size.width, size.height) > kCoarsestSide) {
      size = halved(size);
      levels_.push_back(size);
    }
  }

  void build_pyramid(const Picture& picture, Side& side) {
    std::size_t total = 0;
    for (const Size size : levels_) total += size.area();
    float* cells = side.luma_storage.reserve(total);
    side.luma.clear();
    for (const Size size : levels_) {
      side.luma.push_back({cells, size});
      cells += size.area();
    }
    const float to_8_bits = 128 / static_cast<float>(picture.format->sample.mid_level());
    executor_.for_each(levels_[0], ReadLuma{Luma(picture), factor_, to_8_bits, side.luma[0]});
    for (std::size_t i = 1; i < levels_.size(); ++i) {
      executor_.for_each(levels_[i], Halve{side.luma[i - 1], side.luma[i]});
    }
  }

  void estimate_flow(Side& from, const Side& to) {
    // Sized for the finest level at once, so that no buffer grows while a step still reads it.
    Vec2* const patch_cells = patches_.reserve(patch_grid(levels_[0]).area());
    for (Buffer<Vec2>& storage : from.flow_storage) storage.reserve(levels_[0].area());

    from.flow = {};
    for (std::size_t i = levels_.size(); i-- > 0;) {
      const Grid<Vec2> patches{patch_cells, patch_grid(levels_[i])};
      executor_.for_each(patches.size, SearchPatch{from.luma[i], to.luma[i], from.flow, patches});
      from.flow = grid_in(from.flow_storage[i % 2], levels_[i]);
      executor_.for_each(levels_[i], Densify{from.luma[i], to.luma[i], patches, from.flow});
    }
  }

  Grid<Vec2> carry_flow(Side& from, const Side& to, float share, float direction) {
    const Size size = levels_[0];
    const Grid<Splat> splats = grid_in(splats_, size);
    const Grid<Vec2> motion = grid_in(from.motion_storage, size);
    executor_.for_each(size, ClearSplat{splats});
    executor_.for_each(size, SplatFlow{from.luma[0], to.luma[0], from.flow, share, splats});
    executor_.for_each(size, ResolveSplat{splats, from.flow, direction, motion});
    return motion;
  }

  Executor executor_;
  int factor_ = 1;            ///< Frame pixels in one pixel of the finest level, each way.
  std::vector<Size> levels_;  ///< Finest first.
  std::array<Side, 2> sides_;
  Buffer<Vec2> patches_;
  Buffer<Splat> splats_;
  Buffer<float> shares_;
};

}  // namespace cudafilters

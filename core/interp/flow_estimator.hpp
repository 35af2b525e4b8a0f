#pragma once

#include <algorithm>
#include <vector>

#include "core/exec/executor.hpp"
#include "core/interp/flow_steps.hpp"
#include "core/interp/operator.hpp"
#include "core/interp/scene_change.hpp"

namespace cudafilters {

/// Builds the pyramids of a pair and searches them, as far down as it is asked to.
template <StepExecutor Executor>
class FlowEstimator {
 public:
  explicit FlowEstimator(Executor executor) : executor_(executor) {}

  void start(const Pair<Picture>& frames, const Effort& effort) {
    lay_out(frames[0].size(), effort.finest);
    passes_ = effort.passes;
    unsearched_ = levels_.size();
    fill(0, [&](int side, int /*other*/) {
      return ReadLuma{Luma(frames[side]), 1 << shift_, levels_[0][side]};
    });
    for (std::size_t i = 1; i < levels_.size(); ++i) {
      fill(i,
           [&](int side, int /*other*/) { return Halve{levels_[i - 1][side], levels_[i][side]}; });
    }
  }

  [[nodiscard]] const Pair<Level>& finest() const { return levels_[0]; }

  /// A pixel of the finest level is 2^shift of the frame's a side.
  [[nodiscard]] int shift() const { return shift_; }

  double measure_scene_change() {
    search_down_to(levels_.size() - std::min(levels_.size(), kLevelsForScenes));
    const Pair<Level>& level = levels_[unsearched_];
    const Size size = found_[0].size;
    const auto changes = grids_in<2>(changes_, size);
    for_patches(size, [&](int side, int other) {
      return MeasureChange{level[side], level[other], found_[side], changes[side]};
    });
    return scene_change(executor_.fetch(changes[0].cells, twice(size).area(), host_changes_));
  }

  /// `flows` have the size of the finest level.
  void estimate(const Pair<Grid<Vec2>>& flows) {
    search_down_to(0);
    const auto patches = grids_in<2>(patches_[1 - spare_], found_[0].size);
    for_both_frames(executor_, patches[0].size, [&](int side, int other) {
      return FillCovered{found_[side], found_[other], patches[side]};
    });
    for_both_frames(executor_, flows[0].size, [&](int side, int other) {
      return Densify{finest()[side], finest()[other], patches[side], flows[side]};
    });
  }

 private:
  static constexpr int kCoarsestSide = 48;
  static constexpr std::size_t kLevelsForScenes = 3;

  template <class T>
  using Buffer = Executor::template Buffer<T>;

  static Size halved(Size size) { return {ceil_div(size.width, 2), ceil_div(size.height, 2)}; }

  void lay_out(Size size, Size finest) {
    for (shift_ = 0; size.area() > finest.area(); ++shift_) size = halved(size);
    std::vector sizes{size};
    while (std::max(size.width, size.height) > kCoarsestSide) sizes.push_back(size = halved(size));

    std::size_t total = 0;
    for (const Size each : sizes) total += 2 * Level::with_border(each).area();
    float* cells = luma_.reserve(total);
    levels_.clear();
    for (const Size each : sizes) {
      const std::size_t area = Level::with_border(each).area();
      levels_.push_back({Level(cells, each), Level(cells + area, each)});
      cells += 2 * area;
    }
    // For the finest level at once, so that no buffer grows while a step still reads it.
    for (Buffer<Vec2>& buffer : patches_) buffer.reserve(twice(patch_grid(sizes[0])).area());
  }

  template <class Make>
  void fill(std::size_t level, const Make& make) {
    for_both_frames(executor_, Level::with_border(levels_[level][0].size()), make);
  }

  template <class Make>
  void for_patches(Size size, const Make& make) {
    executor_.for_each_patch(twice(size), for_both(size, make));
  }

  /// `make(side, other, patches)` gives a step that improves on `found_`.
  template <class Make>
  void improve(Size size, const Make& make) {
    spare_ = 1 - spare_;
    const auto patches = grids_in<2>(patches_[spare_], size);
    for_patches(size, [&](int side, int other) { return make(side, other, patches[side]); });
    found_ = patches;
  }

  void search_down_to(std::size_t last) {
    for (; unsearched_ > last; --unsearched_) {
      const Pair<Level>& level = levels_[unsearched_ - 1];
      const Size size = patch_grid(level[0].size());
      if (unsearched_ == levels_.size()) {
        scan(level, size);
      } else {
        improve(size, [&](int side, int other, Grid<Vec2> patches) {
          return Inherit{level[side], level[other], found_[side], patches};
        });
      }
      for (int reach = 1 << passes_ >> 1; reach > 0; reach /= 2) {
        improve(size, [&](int side, int other, Grid<Vec2> patches) {
          return Propagate{level[side], level[other], found_[side], found_[other], reach, patches};
        });
      }
    }
  }

  void scan(const Pair<Level>& level, Size size) {
    const auto winners = grids_in<2>(winners_, {size.width, size.height * kScanRows});
    for_patches(winners[0].size, [&](int side, int other) {
      return ScanRow{level[side], level[other], winners[side]};
    });
    improve(size, [&](int side, int other, Grid<Vec2> patches) {
      return PickWinner{level[side], level[other], winners[side], patches};
    });
  }

  Executor executor_;
  int shift_ = 0;
  int passes_ = 0;
  std::vector<Pair<Level>> levels_;  ///< Finest first.
  std::size_t unsearched_ = 0;       ///< Also the index of the level that `found_` belongs to.
  Pair<Grid<Vec2>> found_;
  int spare_ = 0;
  Buffer<float> luma_;
  std::array<Buffer<Vec2>, 2> patches_;
  Buffer<Vec2> winners_;
  Buffer<PatchChange> changes_;
  Executor::template HostBuffer<PatchChange> host_changes_;
};

}  // namespace cudafilters

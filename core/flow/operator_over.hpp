#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/exec/executor.hpp"
#include "core/flow/background_steps.hpp"
#include "core/flow/dense_steps.hpp"
#include "core/flow/exchange_steps.hpp"
#include "core/flow/operator.hpp"
#include "core/flow/pyramid_steps.hpp"
#include "core/flow/rescue_steps.hpp"
#include "core/flow/scene_change.hpp"
#include "core/flow/search_steps.hpp"

namespace cudafilters {

/// Runs the steps in order, on either backend. The executor also has `for_each_patch`, which adds
/// the lanes of core/flow/patch_match.hpp to a step's arguments.
template <StepExecutor Executor>
class FlowOperatorOver final : public FlowOperator {
 public:
  explicit FlowOperatorOver(Executor executor) : executor_(executor) {}

  Future<int> measure_range(const Luma& frame) override {
    const auto parts = lease_grid<LevelRange>(executor_.memory(), {64, 64});
    executor_.for_each(parts.view.size, FindRange{frame, parts.view});
    return executor_.fetch(std::span<const LevelRange>(parts.view.cells, parts.view.size.area()),
                           [](std::span<const LevelRange> all) {
                             return std::ranges::max(all, {}, &LevelRange::high).high -
                                    std::ranges::min(all, {}, &LevelRange::low).low;
                           });
  }

  void build_pyramid(const Luma& frame, const Matte& matte, const Pyramid& pyramid) override {
    const std::vector<Level>& levels = pyramid.levels;
    const ReadLuma read{frame, 1 << pyramid.shift, pyramid.depth, levels[0]};
    if (matte.view.alpha.exists()) {
      executor_.for_each(Level::with_border(levels[0].size()), ReadMattedLuma{read, matte});
    } else {
      executor_.for_each(Level::with_border(levels[0].size()), read);
    }
    for (std::size_t i = 1; i < levels.size(); ++i) {
      executor_.for_each(Level::with_border(levels[i].size()), Halve{levels[i - 1], levels[i]});
    }
  }

  void search_coarse(const Pair<Pyramid>& frames, const FlowSearch& search,
                     const CoarseFlow& coarse) override {
    const Leased<Patches> above =
        search_down(frames, search, {}, {}, frames[0].levels.size(), coarse.level + 1);
    search_level(level_of(frames, coarse.level), search, above.view, {}, coarse.patches);
  }

  Future<double> measure_scene_change(const Pair<Pyramid>& frames, const CoarseFlow& coarse,
                                      float noise) override {
    const Pair<Level> level = level_of(frames, coarse.level);
    const Size size = coarse.patches[0].size;
    const auto changes = lease_grids<PatchChange, 2>(executor_.memory(), size);
    for_patches(size, [&](int side, int other) {
      return MeasureChange{level[side], level[other], coarse.patches[side], changes.view[side]};
    });
    const float left = noise / static_cast<float>(1 << (frames[0].shift + coarse.level));
    return executor_.fetch(
        std::span<const PatchChange>(changes.view[0].cells, twice(size).area()),
        [left](std::span<const PatchChange> all) { return scene_change(all, left); });
  }

  void refine(const Pair<Pyramid>& frames, const FlowSearch& search, const CoarseFlow& coarse,
              const FlowField& flow) override {
    const Pair<Level> finest = level_of(frames, 0);
    const Pair<Level> middle = level_of(frames, coarse.level);
    const auto camera = lease_grid<Vec2>(executor_.memory(), {2, 1});
    for_both_frames(executor_, {1, 1}, [&](int side, int /*other*/) {
      return FindCameraMotion{middle[side], coarse.patches[side],
                              static_cast<float>(1 << coarse.level), camera.view.cells + side};
    });
    const auto rescued = coarse.level > 0 ? rescue(middle, coarse.patches) : Leased<Patches>{};
    const auto hints_for = [&](int side) {
      return Hints{rescued.view[side], camera.view.cells + side,
                   2 / static_cast<float>(1 << coarse.level)};
    };
    const Leased<Patches> found =
        search_down(frames, search, coarse.patches, {hints_for(0), hints_for(1)}, coarse.level, 0);
    const Leased<Patches> rivals = lease_patches(finest);
    for_both_frames(executor_, rivals.view[0].size, [&](int side, int other) {
      return FindAlternatives{found.view[side], found.view[other], camera.view.cells + side,
                              flow.behind[side], rivals.view[side]};
    });
    densify(finest, search, found.view, rivals.view, flow);
  }

  void import_flow(const Pair<Plane>& planes, const FlowField& flow) override {
    for_both_frames(executor_, flow.size(), [&](int side, int /*other*/) {
      return ImportFlow{planes[side], flow.motions[side]};
    });
  }

  void export_flow(const FlowField& flow, const Pair<Plane>& planes) override {
    for_both_frames(executor_, planes[0].size(), [&](int side, int /*other*/) {
      return ExportFlow{flow.motions[side], flow.shift, planes[side]};
    });
  }

 private:
  using Patches = Pair<Grid<Vec2>>;

  static Pair<Level> level_of(const Pair<Pyramid>& frames, std::size_t index) {
    return {frames[0].levels[index], frames[1].levels[index]};
  }

  [[nodiscard]] Leased<Patches> lease_patches(const Pair<Level>& level) const {
    return lease_grids<Vec2, 2>(executor_.memory(), patch_grid(level[0].size()));
  }

  template <class Make>
  void for_patches(Size size, const Make& make) const {
    executor_.for_each_patch(twice(size), for_both(size, make));
  }

  /// From what is `known` of level `from` to the patches of level `to`.
  [[nodiscard]] Leased<Patches> search_down(const Pair<Pyramid>& frames, const FlowSearch& search,
                                            const Patches& known, const Pair<Hints>& hints,
                                            std::size_t from, std::size_t to) const {
    Leased<Patches> found{known, nullptr};
    for (std::size_t index = from; index > to; --index) {
      const Pair<Level> level = level_of(frames, index - 1);
      Leased<Patches> finer = lease_patches(level);
      search_level(level, search, found.view, index == from ? hints : Pair<Hints>{}, finer.view);
      found = std::move(finer);
    }
    return found;
  }

  /// `coarser` is empty for the coarsest level, and `hints` for all but one.
  void search_level(const Pair<Level>& level, const FlowSearch& search, const Patches& coarser,
                    const Pair<Hints>& hints, const Patches& result) const {
    const Size size = result[0].size;
    // Up there the flow is known but for a fraction of a pixel, and a pass takes longest.
    constexpr Size kLarge{1920, 1080};
    const int passes = level[0].size().area() > kLarge.area() ? 1 : search.passes;
    const Leased<Patches> spare = lease_patches(level);
    // Each pass goes from one to the other, and the last to `result`.
    Patches found = passes % 2 == 0 ? result : spare.view;
    Patches next = passes % 2 == 0 ? spare.view : result;
    if (coarser[0].cells == nullptr) {
      scan(level, found);
    } else {
      for_patches(size, [&](int side, int other) {
        return Inherit{level[side], level[other], coarser[side], hints[side], found[side]};
      });
    }
    for (int pass = 0; pass < passes; ++pass) {
      const int reach = std::max(1 << (passes - 1), 2) >> pass;
      for_patches(size, [&](int side, int other) {
        return Propagate{level[side], level[other], found[side], found[other], reach, next[side]};
      });
      std::swap(found, next);
    }
  }

  void scan(const Pair<Level>& level, const Patches& result) const {
    const Size size = result[0].size;
    const auto winners =
        lease_grids<Find, 2>(executor_.memory(), {size.width, size.height * kScanRows});
    for_patches(winners.view[0].size, [&](int side, int other) {
      return ScanRow{level[side], level[other], winners.view[side]};
    });
    for_patches(size, [&](int side, int other) {
      return PickWinner{level[side], level[other], winners.view[side], result[side]};
    });
  }

  [[nodiscard]] Leased<Patches> rescue(const Pair<Level>& level, const Patches& found) const {
    const Size size = found[0].size;
    const auto finds =
        lease_grids<Find, 2>(executor_.memory(), {size.width, size.height * kRescueRows});
    for_patches(finds.view[0].size, [&](int side, int other) {
      return RescueRow{level[side], level[other], found[side], finds.view[side]};
    });
    Leased<Patches> result = lease_patches(level);
    for_both_frames(executor_, size, [&](int side, int /*other*/) {
      return PickFind{finds.view[side], result.view[side]};
    });
    return result;
  }

  void densify(const Pair<Level>& level, const FlowSearch& search, const Patches& patches,
               const Patches& rivals, const FlowField& flow) const {
    const auto spare = lease_grids<Vec2, 2>(executor_.memory(), flow.size());
    // Each round goes from one to the other, and the last to `flow`.
    auto found = search.votes % 2 == 0 ? flow.motions : spare.view;
    auto next = search.votes % 2 == 0 ? spare.view : flow.motions;
    for_both_frames(executor_, flow.size(), [&](int side, int other) {
      return Densify{level[side],       level[other], patches[side],
                     flow.behind[side], rivals[side], found[side]};
    });
    for (int round = 0; round < search.votes; ++round) {
      const int reach = Vote::kFarthest >> (search.votes == 1 ? 1 : round);
      for_both_frames(executor_, flow.size(), [&](int side, int other) {
        return Vote{level[side], level[other], found[side], found[other], reach, next[side]};
      });
      std::swap(found, next);
    }
  }

  Executor executor_;
};

}  // namespace cudafilters

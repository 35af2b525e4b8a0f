#pragma once

#include <utility>
#include <vector>

#include "core/exec/executor.hpp"
#include "core/flow/exchange_steps.hpp"
#include "core/flow/operator.hpp"
#include "core/flow/pyramid_steps.hpp"
#include "core/flow/scene_change.hpp"
#include "core/flow/search_steps.hpp"

namespace cudafilters {

/// Runs the steps in order, on either backend. The executor also has `for_each_patch`, which adds
/// the lanes of core/flow/patch_match.hpp to a step's arguments.
template <StepExecutor Executor>
class FlowOperatorOver final : public FlowOperator {
 public:
  explicit FlowOperatorOver(Executor executor) : executor_(executor) {}

  void build_pyramid(const Luma& frame, const Matte& matte, const Pyramid& pyramid) override {
    const std::vector<Level>& levels = pyramid.levels;
    const ReadLuma read{frame, 1 << pyramid.shift, levels[0]};
    if (matte.view.alpha.exists()) {
      executor_.for_each(Level::with_border(levels[0].size()), ReadMattedLuma{read, matte});
    } else {
      executor_.for_each(Level::with_border(levels[0].size()), read);
    }
    for (std::size_t i = 1; i < levels.size(); ++i) {
      executor_.for_each(Level::with_border(levels[i].size()), Halve{levels[i - 1], levels[i]});
    }
  }

  void search_coarse(const Pair<Pyramid>& frames, int passes, const CoarseFlow& coarse) override {
    const Leased<Patches> above =
        search_down(frames, passes, {}, frames[0].levels.size(), coarse.level + 1);
    search(level_of(frames, coarse.level), passes, above.view, coarse.patches);
  }

  Future<double> measure_scene_change(const Pair<Pyramid>& frames,
                                      const CoarseFlow& coarse) override {
    const Pair<Level> level = level_of(frames, coarse.level);
    const Size size = coarse.patches[0].size;
    const auto changes = lease_grids<PatchChange, 2>(executor_.memory(), size);
    for_patches(size, [&](int side, int other) {
      return MeasureChange{level[side], level[other], coarse.patches[side], changes.view[side]};
    });
    return executor_.fetch(std::span<const PatchChange>(changes.view[0].cells, twice(size).area()),
                           &scene_change);
  }

  void refine(const Pair<Pyramid>& frames, int passes, const CoarseFlow& coarse,
              const FlowField& flow) override {
    const Pair<Level> finest = level_of(frames, 0);
    const Leased<Patches> found = search_down(frames, passes, coarse.patches, coarse.level, 0);
    const Leased<Patches> filled = lease_patches(finest);
    for_both_frames(executor_, filled.view[0].size, [&](int side, int other) {
      return FillCovered{found.view[side], found.view[other], filled.view[side]};
    });
    for_both_frames(executor_, flow.size(), [&](int side, int other) {
      return Densify{finest[side], finest[other], filled.view[side], flow.motions[side]};
    });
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

  Future<std::vector<Corners>> follow_boxes(const FlowField& flow, int side,
                                            std::span<const Rect> boxes) override {
    constexpr int kParts = 32;
    if (boxes.empty()) return Future(std::vector<Corners>());
    const Size size{kParts, static_cast<int>(boxes.size())};
    const auto [ends, cells] = lease_grids<Corners, 1>(executor_.memory(), size);
    const Lease<const Rect> shared = executor_.share(boxes);
    executor_.for_each(size, FollowBox{shared.get(), flow.motions[side], flow.shift, ends[0]});
    return executor_.fetch(std::span<const Corners>(ends[0].cells, size.area()),
                           [](std::span<const Corners> parts) {
                             std::vector<Corners> result(parts.size() / kParts);
                             for (std::size_t i = 0; i < parts.size(); ++i) {
                               result[i / kParts].cover(parts[i]);
                             }
                             return result;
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
  [[nodiscard]] Leased<Patches> search_down(const Pair<Pyramid>& frames, int passes,
                                            const Patches& known, std::size_t from,
                                            std::size_t to) const {
    Leased<Patches> found{known, nullptr};
    for (std::size_t index = from; index > to; --index) {
      const Pair<Level> level = level_of(frames, index - 1);
      Leased<Patches> finer = lease_patches(level);
      search(level, passes, found.view, finer.view);
      found = std::move(finer);
    }
    return found;
  }

  /// `coarser` is empty for the coarsest level.
  void search(const Pair<Level>& level, int passes, const Patches& coarser,
              const Patches& result) const {
    const Size size = result[0].size;
    const Leased<Patches> spare = lease_patches(level);
    // Each pass goes from one to the other, and the last to `result`.
    Patches found = passes % 2 == 0 ? result : spare.view;
    Patches next = passes % 2 == 0 ? spare.view : result;
    if (coarser[0].cells == nullptr) {
      scan(level, found);
    } else {
      for_patches(size, [&](int side, int other) {
        return Inherit{level[side], level[other], coarser[side], found[side]};
      });
    }
    for (int reach = 1 << passes >> 1; reach > 0; reach /= 2) {
      for_patches(size, [&](int side, int other) {
        return Propagate{level[side], level[other], found[side], found[other], reach, next[side]};
      });
      std::swap(found, next);
    }
  }

  void scan(const Pair<Level>& level, const Patches& result) const {
    const Size size = result[0].size;
    const Leased<Patches> winners =
        lease_grids<Vec2, 2>(executor_.memory(), {size.width, size.height * kScanRows});
    for_patches(winners.view[0].size, [&](int side, int other) {
      return ScanRow{level[side], level[other], winners.view[side]};
    });
    for_patches(size, [&](int side, int other) {
      return PickWinner{level[side], level[other], winners.view[side], result[side]};
    });
  }

  Executor executor_;
};

}  // namespace cudafilters

#pragma once

#include <vector>

#include "core/exec/executor.hpp"
#include "core/interp/box_steps.hpp"
#include "core/interp/candidate_sets.hpp"
#include "core/interp/fade_steps.hpp"
#include "core/interp/operator.hpp"
#include "core/interp/overlay_steps.hpp"
#include "core/interp/surface_steps.hpp"
#include "core/interp/unexplained_steps.hpp"
#include "core/interp/warp_steps.hpp"

namespace cudafilters {

/// Runs the steps in order, on either backend.
template <StepExecutor Executor>
class InterpOperatorOver final : public InterpOperator {
 public:
  explicit InterpOperatorOver(Executor executor) : executor_(executor) {}

  void blend(const Pair<Picture>& frames, const NewFrame& target) override {
    for (int i = 0; i < target.picture.plane_count(); ++i) {
      executor_.for_each(target.picture.planes[i].size(), blend_of(frames, target, i));
    }
  }

  void find_layers(const Scale& scale, const std::optional<AdjacentLayers>& past) override {
    const Layers& layers = scale.layers;
    const Size patches = layers.accelerations.size;
    const InPlace pair{scale.luma};
    const auto edges = lease_grid<EdgeTally>(executor_.memory(), patches);
    const Layers before = past ? past->layers : Layers{};
    executor_.for_each(patches, TallyEdges{pair, edges.view});
    executor_.for_each(patches,
                       FindCover{edges.view, scale.flow.motions, before.covers, layers.covers});
    executor_.for_each(layers.size(), FindStill{pair, layers.covers, scale.flow.behind[0],
                                                before.stillness, layers.stillness});
    for_both_frames(executor_, layers.size(), [&](int side, int other) {
      return Survey{check_of(scale, side, other), scale.flow.behind[side], layers.stillness,
                    layers.surfaces[side]};
    });

    const auto details = lease_grid<DetailTally>(executor_.memory(), patches);
    const TallyDetail tally{scale.luma, layers.surfaces, before.stillness, details.view};
    if (past) {
      executor_.for_each(
          twice(patches),
          Stacked{tally, patches.height,
                  FindAcceleration{layers.surfaces[0], before.surfaces[1], before.unexplained,
                                   past->ratio, layers.accelerations}});
    } else {
      executor_.for_each(twice(patches),
                         Stacked{tally, patches.height, Fill{layers.accelerations, Vec2{}}});
    }
    executor_.for_each(patches, FindUnexplained{details.view, layers.unexplained});
  }

  void accept_flow(const Scale& scale) override {
    const Layers& layers = scale.layers;
    executor_.for_each(layers.accelerations.size, Fill{layers.accelerations, Vec2{}});
    for_both_frames(executor_, layers.size(), [&](int side, int other) {
      return AcceptFlow{check_of(scale, side, other), layers.surfaces[side]};
    });
  }

  void look_ahead(const Layers& layers, bool has_past, const AdjacentLayers& next) override {
    executor_.for_each(
        layers.accelerations.size,
        AddLaterAcceleration{layers.surfaces[0], next.layers.accelerations, next.layers.unexplained,
                             next.ratio, has_past, layers.accelerations});
  }

  void interpolate(const Pair<Picture>& frames, std::span<const Scale> scales, Synthesis synthesis,
                   const NewFrame& target) override {
    BlockPool& memory = executor_.memory();
    const Scale& finest = scales.front();
    const Size cells = finest.layers.size();
    const auto recipes = lease_grid<Recipe>(memory, cells);
    if (synthesis == Synthesis::Given) {
      const Leased<Arrivals> arrivals = splat(finest.layers, target.phase, Footprint::Two);
      executor_.for_each(cells, FollowFlow{arrivals.view, recipes.view});
      warp<kCubicTaps>(frames, finest, {recipes.view, {}, {}}, target);
      return;
    }

    std::vector<Leased<Pair<Grid<Path>>>> paths(scales.size());
    Leased<Grid<Role>> roles;
    // The finest comes last, since its roles are the ones that count.
    for (std::size_t i = scales.size(); i-- > 0;) {
      const Layers& layers = scales[i].layers;
      paths[i] = lease_grids<Path, 2>(memory, layers.size());
      roles = lease_grid<Role>(memory, layers.size());
      executor_.for_each(layers.size(),
                         Resolve{splat(layers, target.phase, Footprint::Two).view, scales[i].luma,
                                 layers.stillness, paths[i].view, roles.view});
    }

    const Candidates candidates = candidates_for(synthesis, paths);
    const int count = candidates.count;
    const Size patches = finest.layers.unexplained.size;
    const auto weights = lease_per_candidate<ShortVec2>(cells, count);
    const auto mismatches = lease_per_candidate<ShortFloat>(cells, count);
    const auto pooled = lease_per_candidate<float>(patches, count + 1);
    executor_.for_each(cells,
                       CompareFrames{finest.luma, Visibility{finest.layers.surfaces}, candidates,
                                     recipes.view, weights.view, mismatches.view});
    executor_.for_each({patches.width, patches.height * (count + 1)},
                       PoolEvidence{mismatches.view, roles.view, count, pooled.view});
    executor_.for_each(
        cells, Weigh{mismatches.view, pooled.view, roles.view, finest.layers.unexplained,
                     finest.flow.behind[0], count, target.phase, recipes.view, weights.view});
    const Recipes all{recipes.view, candidates, weights.view};
    if (synthesis == Synthesis::Best) {
      warp<kSharpTaps>(frames, finest, all, target);
    } else {
      warp<kCubicTaps>(frames, finest, all, target);
    }
    if (finest.flow.shift > 0) hold_rims(frames, finest, roles.view, recipes.view, target);
  }

  void push_forward(const Picture& earlier, const Scale& scale, Footprint footprint,
                    const NewFrame& target) override {
    const Leased<Arrivals> arrivals = splat(scale.layers, target.phase, footprint);
    for_each_tile<kCubicTaps>(target.picture, scale, [&]<class Tile>(Tile, int i, CellMap map) {
      return PushTile<Tile>{earlier.planes[i],
                            map,
                            arrivals.view,
                            target.picture.planes[i],
                            target.weight_channel(i),
                            footprint == Footprint::One};
    });
  }

  Future<std::vector<Corners>> follow_boxes(const Scale& scale, int side,
                                            std::span<const Rect> boxes) override {
    constexpr int kParts = 32;
    if (boxes.empty()) return Future(std::vector<Corners>());
    const auto ends =
        lease_grid<Corners>(executor_.memory(), {kParts, static_cast<int>(boxes.size())});
    const Lease<const Rect> shared = executor_.share(boxes);
    executor_.for_each(ends.view.size,
                       FollowBox{shared.get(), scale.layers.surfaces[side],
                                 scale.layers.accelerations, side, scale.flow.shift, ends.view});
    return executor_.fetch(std::span<const Corners>(ends.view.cells, ends.view.size.area()),
                           [](std::span<const Corners> parts) {
                             std::vector<Corners> result(parts.size() / kParts);
                             for (std::size_t i = 0; i < parts.size(); ++i) {
                               result[i / kParts].cover(parts[i]);
                             }
                             return result;
                           });
  }

 private:
  static Pair<Plane> planes_of(const Pair<Picture>& frames, int index) {
    return {frames[0].planes[index], frames[1].planes[index]};
  }

  static BlendPixel blend_of(const Pair<Picture>& frames, const NewFrame& target, int plane) {
    return {planes_of(frames, plane), target.phase, target.picture.planes[plane],
            target.weight_channel(plane)};
  }

  static FlowCheck check_of(const Scale& scale, int side, int other) {
    return {scale.luma[side], scale.luma[other], scale.flow.motions[side],
            scale.flow.motions[other]};
  }

  template <class T>
  [[nodiscard]] Leased<PerCandidate<T>> lease_per_candidate(Size size, int count) const {
    const Lease<T> values = executor_.memory().template lease<T>(count * size.area());
    return {{values.get(), size}, values};
  }

  [[nodiscard]] Leased<Arrivals> splat(const Layers& layers, float phase,
                                       Footprint footprint) const {
    const auto winners = lease_grids<Arrival, 2>(executor_.memory(), layers.size());
    const Trajectories trajectories{layers.accelerations, phase};
    executor_.for_each({layers.size().width, ceil_div(layers.size().height, ClearArrivals::kRows)},
                       ClearArrivals{winners.view});
    for_both_frames(executor_, layers.size(), [&](int side, int /*other*/) {
      return Splat{layers.surfaces[side], side, trajectories, winners.view[side],
                   footprint == Footprint::One};
    });
    return {{winners.view, layers.surfaces, trajectories}, winners.memory};
  }

  /// `make(tile, plane, cells)` gives the step for one plane.
  template <int Taps, class Make>
  void for_each_tile(const Picture& target, const Scale& scale, const Make& make) const {
    for (int i = 0; i < target.plane_count(); ++i) {
      const Plane& plane = target.planes[i];
      const CellMap map(scale.flow.shift, target.format->planes[i]);
      with_tile<Taps>(plane, map, [&]<class Tile>(const Tile& tile) {
        executor_.for_each(
            {ceil_div(plane.width, Tile::kSide), ceil_div(plane.height, Tile::kSide)},
            make(tile, i, map));
      });
    }
  }

  template <int Taps>
  void warp(const Pair<Picture>& frames, const Scale& scale, const Recipes& recipes,
            const NewFrame& target) const {
    for_each_tile<Taps>(target.picture, scale, [&]<class Tile>(Tile, int i, CellMap map) {
      return WarpTile<Tile>{
          planes_of(frames, i),    map, recipes, target.phase, target.picture.planes[i],
          target.weight_channel(i)};
    });
  }

  void hold_rims(const Pair<Picture>& frames, const Scale& scale, const Grid<Role>& roles,
                 const Grid<Recipe>& recipes, const NewFrame& target) const {
    HoldRim step{roles,
                 recipes,
                 scale.layers.stillness,
                 scale.flow.shift,
                 scale.depth,
                 target.picture.plane_count()};
    for (int i = 0; i < step.plane_count; ++i) {
      step.planes[i] = {blend_of(frames, target, i), target.picture.format->planes[i].subsampling};
    }
    executor_.for_each({roles.size.width, target.picture.size().height}, step);
  }

  Executor executor_;
};

}  // namespace cudafilters

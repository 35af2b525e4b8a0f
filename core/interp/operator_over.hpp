#pragma once

#include "core/exec/executor.hpp"
#include "core/interp/operator.hpp"
#include "core/interp/warp_steps.hpp"

namespace cudafilters {

/// Runs the steps in order, on either backend.
template <StepExecutor Executor>
class InterpOperatorOver final : public InterpOperator {
 public:
  explicit InterpOperatorOver(Executor executor) : executor_(executor) {}

  void blend(const Pair<Picture>& frames, const NewFrame& target) override {
    for (int i = 0; i < target.picture.plane_count(); ++i) {
      const Plane& plane = target.picture.planes[i];
      executor_.for_each(plane.size(), BlendPixel{planes_of(frames, i), target.phase, plane,
                                                  target.weight_channel(i)});
    }
  }

  void interpolate(const Pair<Picture>& frames, const PairMotion& motion, int count,
                   const NewFrame& target) override {
    const float phase = target.phase;
    const Size cells = motion.flow.size();
    const auto lease_evidence = [&] {
      return lease_grids<float, 1 + kMaxCandidates>(executor_.memory(), cells, 1 + count);
    };
    const auto motions = lease_grids<Vec2, 2>(executor_.memory(), cells);
    const Candidates candidates{motions.view, count};
    const Leased<Evidence> evidence = lease_evidence();
    executor_.for_each(cells, Resolve{splat(motion, phase, Footprint::Two).view,
                                      motion.flow.motions, candidates.motions, evidence.view[0]});
    if (count > 1) {
      const Leased<Evidence> rows = lease_evidence();
      executor_.for_each(cells, MeasureMismatch{motion.luma, candidates, phase, evidence.view});
      executor_.for_each(cells, PoolHorizontally{evidence.view, count, rows.view});
      executor_.for_each(cells, Weigh{rows.view, count, evidence.view});
    }
    for_each_tile(target.picture, motion.flow.shift, [&]<class Tile>(Tile, int i, CellMap map) {
      return WarpTile<Tile>{planes_of(frames, i),    map,   candidates,
                            evidence.view,           phase, target.picture.planes[i],
                            target.weight_channel(i)};
    });
  }

  void push_forward(const Picture& earlier, const PairMotion& motion, Footprint footprint,
                    const NewFrame& target) override {
    const auto arrivals = splat(motion, target.phase, footprint);
    for_each_tile(target.picture, motion.flow.shift, [&]<class Tile>(Tile, int i, CellMap map) {
      return PushTile<Tile>{earlier.planes[i],
                            map,
                            arrivals.view[0],
                            motion.flow.motions[0],
                            target.phase,
                            target.picture.planes[i],
                            target.weight_channel(i),
                            footprint == Footprint::One};
    });
  }

 private:
  static Pair<Plane> planes_of(const Pair<Picture>& frames, int index) {
    return {frames[0].planes[index], frames[1].planes[index]};
  }

  /// `make(tile, plane, cells)` gives the step for one plane.
  template <class Make>
  void for_each_tile(const Picture& target, int shift, const Make& make) const {
    for (int i = 0; i < target.plane_count(); ++i) {
      const Plane& plane = target.planes[i];
      const CellMap map(shift, target.format->planes[i]);
      with_tile(plane, map, [&]<class Tile>(const Tile& tile) {
        executor_.for_each(
            {ceil_div(plane.width, Tile::kSide), ceil_div(plane.height, Tile::kSide)},
            make(tile, i, map));
      });
    }
  }

  [[nodiscard]] Leased<Pair<Grid<Arrival>>> splat(const PairMotion& motion, float phase,
                                                  Footprint footprint) const {
    const Size cells = motion.flow.size();
    const Pair<Grid<Vec2>>& flows = motion.flow.motions;
    auto arrivals = lease_grids<Arrival, 2>(executor_.memory(), cells);
    for_both_frames(executor_, cells,
                    [&](int side, int /*other*/) { return ClearArrival{arrivals.view[side]}; });
    for_both_frames(executor_, cells, [&](int side, int other) {
      return Splat{motion.luma[side],
                   motion.luma[other],
                   flows[side],
                   flows[other],
                   side == 0 ? phase : 1 - phase,
                   arrivals.view[side],
                   footprint == Footprint::One};
    });
    return arrivals;
  }

  Executor executor_;
};

}  // namespace cudafilters

#pragma once

#include <cstdint>
#include <vector>

#include "core/exec/executor.hpp"
#include "core/interp/flow_estimator.hpp"
#include "core/interp/warp_steps.hpp"

namespace cudafilters {

/// Runs the steps in order, on either backend. The executor also has `for_each_patch`, which adds
/// the lanes of core/interp/patch_match.hpp to a step's arguments.
template <StepExecutor Executor>
class InterpOperatorOver final : public InterpOperator {
 public:
  explicit InterpOperatorOver(Executor executor) : executor_(executor), estimator_(executor) {}

  void blend(const Pair<Picture>& frames, float phase, const Picture& target) override {
    for (int i = 0; i < target.plane_count(); ++i) {
      executor_.for_each(target.planes[i].size(),
                         BlendPixel{planes_of(frames, i), phase, target.planes[i]});
    }
  }

  void start_pair(const Pair<Picture>& frames, const Effort& effort) override {
    estimator_.start(frames, effort);
    candidate_count_ = effort.candidates;
  }

  double measure_scene_change() override { return estimator_.measure_scene_change(); }

  void estimate_flow() override {
    flows_ = grids_in<2>(flow_storage_, cells());
    estimator_.estimate(flows_);
  }

  void import_flow(const Pair<Plane>& flows) override {
    flows_ = grids_in<2>(flow_storage_, cells());
    for_both_frames(executor_, cells(),
                    [&](int side, int /*other*/) { return ImportFlow{flows[side], flows_[side]}; });
  }

  void export_flow(const Pair<Plane>& flows) override {
    for_both_frames(executor_, flows[0].size(), [&](int side, int /*other*/) {
      return ExportFlow{flows_[side], estimator_.shift(), flows[side]};
    });
  }

  std::vector<Corners> follow_boxes(int side, std::span<const Rect> boxes) override {
    constexpr int kParts = 32;
    std::vector<Corners> result(boxes.size());
    if (boxes.empty()) return result;
    const auto [ends] = grids_in<1>(ends_, {kParts, static_cast<int>(boxes.size())});
    executor_.for_each(ends.size, FollowBox{executor_.share(boxes, boxes_).data(), flows_[side],
                                            estimator_.shift(), ends});
    const auto parts = executor_.fetch(ends.cells, ends.size.area(), host_ends_);
    for (std::size_t i = 0; i < parts.size(); ++i) result[i / kParts].cover(parts[i]);
    return result;
  }

  void interpolate(const Pair<Picture>& frames, float phase, const Picture& target) override {
    const Candidates candidates{grids_in<2>(motions_, cells()), candidate_count_};
    const Evidence evidence = evidence_in(evidence_);
    executor_.for_each(cells(), Resolve{splat(phase), flows_, candidates.motions, evidence[0]});
    if (candidates.count > 1) {
      const Evidence rows = evidence_in(pooled_rows_);
      executor_.for_each(cells(),
                         MeasureMismatch{estimator_.finest(), candidates, phase, evidence});
      executor_.for_each(cells(), PoolHorizontally{evidence, candidates.count, rows});
      executor_.for_each(cells(), Weigh{rows, candidates.count, evidence});
    }
    for_each_tile(target, [&]<class Tile>(Tile, int i, CellMap map) {
      return WarpTile<Tile>{planes_of(frames, i), map, candidates, evidence, phase,
                            target.planes[i]};
    });
  }

  void push_forward(const Picture& earlier, float phase, const Picture& target) override {
    const Grid<Arrival> arrivals = splat(phase)[0];
    for_each_tile(target, [&]<class Tile>(Tile, int i, CellMap map) {
      return PushTile<Tile>{earlier.planes[i], map, arrivals, flows_[0], phase, target.planes[i]};
    });
  }

 private:
  template <class T>
  using Buffer = Executor::template Buffer<T>;

  static Pair<Plane> planes_of(const Pair<Picture>& frames, int index) {
    return {frames[0].planes[index], frames[1].planes[index]};
  }

  [[nodiscard]] Size cells() const { return estimator_.finest()[0].size(); }

  Evidence evidence_in(Buffer<float>& buffer) const {
    return grids_in<1 + kMaxCandidates>(buffer, cells(), 1 + candidate_count_);
  }

  /// `make(tile, plane, cells)` gives the step for one plane.
  template <class Make>
  void for_each_tile(const Picture& target, const Make& make) {
    for (int i = 0; i < target.plane_count(); ++i) {
      const Plane& plane = target.planes[i];
      const CellMap map(estimator_.shift(), target.format->planes[i]);
      with_tile(plane, map, [&]<class Tile>(const Tile& tile) {
        executor_.for_each(
            {ceil_div(plane.width, Tile::kSide), ceil_div(plane.height, Tile::kSide)},
            make(tile, i, map));
      });
    }
  }

  Pair<Grid<Arrival>> splat(float phase) {
    const auto arrivals = grids_in<2>(arrivals_, cells());
    const Pair<Level>& luma = estimator_.finest();
    for_both_frames(executor_, cells(),
                    [&](int side, int /*other*/) { return ClearArrival{arrivals[side]}; });
    for_both_frames(executor_, cells(), [&](int side, int other) {
      return Splat{
          luma[side],    luma[other], flows_[side], flows_[other], side == 0 ? phase : 1 - phase,
          arrivals[side]};
    });
    return arrivals;
  }

  Executor executor_;
  FlowEstimator<Executor> estimator_;
  int candidate_count_ = 0;
  Pair<Grid<Vec2>> flows_;
  Buffer<Vec2> flow_storage_;
  Buffer<Arrival> arrivals_;
  Buffer<Vec2> motions_;
  Buffer<float> evidence_;
  Buffer<float> pooled_rows_;
  Buffer<Rect> boxes_;
  Buffer<Corners> ends_;
  Executor::template HostBuffer<Corners> host_ends_;
};

}  // namespace cudafilters

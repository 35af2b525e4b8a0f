#pragma once

#include <span>
#include <vector>

#include "core/exec/future.hpp"
#include "core/exec/operator.hpp"
#include "core/flow/field.hpp"
#include "core/image/alpha.hpp"
#include "core/image/luma.hpp"

namespace cudafilters {

/// Optical flow. The pyramids of a pair have one size. `passes` of propagation, at least one, run
/// on each level.
class FlowOperator : public Operator {
 public:
  /// `frame` is seen through its `matte`, if it has one.
  virtual void build_pyramid(const Luma& frame, const Matte& matte, const Pyramid& pyramid) = 0;

  virtual void search_coarse(const Pair<Pyramid>& frames, int passes, const CoarseFlow& coarse) = 0;

  /// From 0 to 1.
  virtual Future<double> measure_scene_change(const Pair<Pyramid>& frames,
                                              const CoarseFlow& coarse) = 0;

  virtual void refine(const Pair<Pyramid>& frames, int passes, const CoarseFlow& coarse,
                      const FlowField& flow) = 0;

  /// These planes have a pair of floats for each pixel of the frame. An imported field has no
  /// shift.
  virtual void import_flow(const Pair<Plane>& planes, const FlowField& flow) = 0;
  virtual void export_flow(const FlowField& flow, const Pair<Plane>& planes) = 0;

  /// Where the flow of frame `side` takes the content of boxes that lie within it.
  virtual Future<std::vector<Corners>> follow_boxes(const FlowField& flow, int side,
                                                    std::span<const Rect> boxes) = 0;
};

}  // namespace cudafilters

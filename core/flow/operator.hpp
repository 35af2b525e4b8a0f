#pragma once

#include "core/exec/future.hpp"
#include "core/exec/operator.hpp"
#include "core/flow/field.hpp"
#include "core/image/alpha.hpp"
#include "core/image/luma.hpp"

namespace cudafilters {

/// What is spent on the flow of a pair.
struct FlowSearch {
  int passes;  ///< Of propagation on each level; at least one.
  int votes;   ///< Rounds in which the pixels of the finest level sharpen the flow's edges.
};

/// Optical flow. The pyramids of a pair have one size.
/// A greater `measure_scene_change` is a cut, unless the user says otherwise.
inline constexpr double kSceneChangeOfCut = 0.45;

class FlowOperator : public Operator {
 public:
  /// Near enough, the greatest level less the least.
  virtual Future<int> measure_range(const Luma& frame) = 0;

  /// `frame` is seen through its `matte`, if it has one.
  virtual void build_pyramid(const Luma& frame, const Matte& matte, const Pyramid& pyramid) = 0;

  virtual void search_coarse(const Pair<Pyramid>& frames, const FlowSearch& search,
                             const CoarseFlow& coarse) = 0;

  /// From 0 to 1. `noise` is the deviation of what the frames are known to have, in 8-bit levels.
  virtual Future<double> measure_scene_change(const Pair<Pyramid>& frames, const CoarseFlow& coarse,
                                              float noise) = 0;

  virtual void refine(const Pair<Pyramid>& frames, const FlowSearch& search,
                      const CoarseFlow& coarse, const FlowField& flow) = 0;

  /// These planes have a pair of floats for each pixel of the frame. An imported field has no
  /// shift.
  virtual void import_flow(const Pair<Plane>& planes, const FlowField& flow) = 0;
  virtual void export_flow(const FlowField& flow, const Pair<Plane>& planes) = 0;
};

}  // namespace cudafilters

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/label/operator.hpp"
#include "core/label/regions.hpp"
#include "core/label/task.hpp"
#include "cpu/label/runs.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {

/// The connected regions of one picture, by union-find over runs of pixels.
class PictureLabeller {
 public:
  Labelling find(const LabelTask& task);
  void paint(const Plane& target) const;

 private:
  void join_runs(const LabelTask& task);
  void find_extents(Size size);
  std::uint32_t number(const LabelRule& rule);

  template <class Label>
  void paint_rows(const Plane& target, int begin, int end) const;

  RunForest forest_;  ///< From `find_extents` on, a run's link is the index of its region.
  Scratch<PixelWord> words_;
  Scratch<std::uint32_t> first_run_;
  Scratch<Run> runs_;
  Scratch<std::uint32_t> links_;
  Scratch<Extent> extent_room_;
  std::vector<RegionSums> sums_;

  // For each region, whether the rule keeps it or not.
  std::span<Extent> extents_;
  std::vector<std::uint32_t> labels_;  ///< 0 if it is dropped.
  std::vector<std::uint32_t> slots_;   ///< Its place in `sums_`, if it is measured.
};

class Labeller final : public LabelOperator {
 public:
  std::span<const Labelling> label(std::span<const LabelTask> tasks) override;
  void paint_labels(std::size_t task, const Plane& target) override;
  void overlay(std::size_t task, const Picture& source, const Picture& target,
               const OverlayStyle& style, std::span<const Rect> boxes) override;

 private:
  std::vector<PictureLabeller> pictures_;
  std::vector<Labelling> results_;
  Scratch<std::uint32_t> overlay_labels_;
};

}  // namespace cudafilters::cpu

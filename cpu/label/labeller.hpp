#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/label/regions.hpp"
#include "core/label/task.hpp"
#include "cpu/label/runs.hpp"
#include "cpu/label/scratch.hpp"

namespace cudafilters::cpu {

/// The connected regions of one picture, by union-find over runs of pixels.
class PictureLabeller {
 public:
  RegionCount find(const LabelTask& task);
  Labelling measure(std::uint32_t count);
  void paint(const Plane& target) const;

 private:
  void join_runs(const LabelTask& task);
  void find_extents(Size size);
  RegionCount number(const LabelRule& rule);

  template <class Label>
  void paint_rows(const Plane& target, int begin, int end) const;

  Luma picture_{Plane{}};
  RunForest forest_;  ///< From `find_extents` on, a run's link is the index of its region.
  Scratch<PixelWord> words_;
  Scratch<std::uint32_t> first_run_;
  Scratch<Run> runs_;
  Scratch<std::uint32_t> links_;
  Scratch<Extent> extent_room_;
  std::vector<RegionSums> sums_;
  std::vector<ShapeSums> shapes_;  ///< Empty unless the rule asks for them.

  // For each region, whether the rule keeps it or not.
  std::span<Extent> extents_;
  std::vector<std::uint32_t> labels_;  ///< 0 if it is dropped.
  std::vector<std::uint32_t> slots_;   ///< Its place in `sums_`, if it is measured.
};

}  // namespace cudafilters::cpu

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/label/regions.hpp"

namespace cudafilters::cpu {

/// Connected regions by union-find over runs of foreground pixels.
class Labeller {
 public:
  std::span<const RegionSums> find(const Picture& source, const LabelRule& rule);

  /// Writes the labels of the last `find`, with 0 for the background.
  void paint(const Plane& labels) const;

 private:
  struct Run {
    int begin;
    int end;
    std::uint32_t luma_sum;
    std::uint32_t index;  ///< In raster order over the whole picture.
  };

  void find_runs(const Picture& source, const LabelRule& rule);
  void join_rows(std::span<const Run> above, std::span<const Run> below, int reach);
  std::uint32_t root_of(std::uint32_t index);
  void number_and_measure();

  std::vector<std::vector<Run>> rows_;

  /// For each run an earlier one of its region, or itself. Numbering turns these into labels.
  std::vector<std::uint32_t> links_;
  std::vector<RegionSums> regions_;
};

}  // namespace cudafilters::cpu

#pragma once

#include "core/morph/morphology.hpp"

namespace cudafilters::cpu {

struct ExtremumTask {
  Plane source;  ///< Of unshifted levels, as is the target.
  Plane target;
  Extremum extremum;
  StructuringElement element;
  bool makes_mask;  ///< Whether all results but 0 become the largest value.
};

/// Erodes or dilates the rows from `begin` up to `end`.
void filter_rows(const ExtremumTask& task, int begin, int end);

}  // namespace cudafilters::cpu

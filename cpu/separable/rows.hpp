// The SIMD loops of the separable filter. None touches memory beyond its `count` samples.
#pragma once

#include <cstddef>

#include "core/image/format.hpp"

namespace cudafilters::cpu {

/// `target[i]` is the sum over `taps` values of k of `weights[k] * rows[k][i]`.
struct WeightedRows {
  const std::byte* const* rows;
  const float* weights;
  int taps;
  SampleType sample;
};

void sum_rows(const WeightedRows& source, float* target, int count);

/// Rounds half up and saturates; wide samples are stored as they are.
void store_row(const float* source, std::byte* target, SampleType sample, int count);

}  // namespace cudafilters::cpu

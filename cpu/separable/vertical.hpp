#pragma once

#include <cstddef>
#include <vector>

#include "core/separable/taps.hpp"
#include "cpu/separable/rows.hpp"

namespace cudafilters::cpu {

/// Makes any one row of a vertically filtered plane, as floats.
class VerticalFilter {
 public:
  VerticalFilter(const Taps& taps, const Plane& source)
      : source_(source), taps_(taps.table()), window_(taps.shape.count) {}

  void run(int y, float* row) {
    const int first = taps_.first_input(y);
    for (int k = 0; k < taps_.shape.count; ++k) {
      window_[k] = source_.row<std::byte>(taps_.shape.source_index(first + k));
    }
    sum_rows({window_.data(), taps_.weights_of(y), taps_.shape.count, source_.sample}, row,
             source_.row_samples());
  }

 private:
  Plane source_;
  TapTable taps_;
  std::vector<const std::byte*> window_;
};

}  // namespace cudafilters::cpu

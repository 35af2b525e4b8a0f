#pragma once

#include <algorithm>

#include "core/separable/plan.hpp"
#include "cpu/separable/horizontal.hpp"
#include "cpu/separable/vertical.hpp"

namespace cudafilters::cpu {

/// The rows that a stage makes of a plane, as floats, for a reader that goes down them.
class ResampledRows {
 public:
  ResampledRows(const Stage& stage, const Plane& source)
      : vertical_(*stage.y, source),
        horizontal_(*stage.x, source.channels),
        height_(stage.y->shape.out_size) {}

  /// Valid until the next call.
  const float* row(int y) {
    if (y >= bottom_) {
      top_ = y;
      bottom_ = std::min(y + HorizontalResampler::kRows, height_);
      for (int i = top_; i < bottom_; ++i) vertical_.run(i, horizontal_.input(i - top_));
      horizontal_.run();
    }
    return horizontal_.output(y - top_);
  }

 private:
  VerticalFilter vertical_;
  HorizontalResampler horizontal_;
  int height_;
  int top_ = 0;
  int bottom_ = 0;
};

}  // namespace cudafilters::cpu

#pragma once

#include <deque>

#include "core/denoise/noise.hpp"

namespace cudafilters {

/// In 8-bit levels.
struct MeasuredNoise {
  NoiseCurves curves;  ///< What to filter with, which has a margin.
  PerColor typical{};  ///< The median over the picture.
};

/// What to filter with for white noise of that deviation, as if it had been measured.
NoiseCurve curve_of_white(float sigma);

/// The noise of a shot, from its latest frames.
class NoiseMeter {
 public:
  void add(const FrameNoise& noise);
  [[nodiscard]] const MeasuredNoise& level() const { return level_; }

 private:
  std::deque<FrameNoise> latest_;
  MeasuredNoise level_;
};

}  // namespace cudafilters

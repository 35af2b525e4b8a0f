#pragma once

#include "core/separable/gauss_kernel.hpp"
#include "core/separable/plan.hpp"

namespace cudafilters {

inline constexpr double kMaxSigma = 10000;

/// Sigmas and derivatives are in luma pixels of the whole frame.
struct GaussParams {
  GaussKernel x;
  GaussKernel y;
  double gain = 1;  ///< Of a derivative.
  double sharpen = 0;
  bool unrounded = false;  ///< Whether the results are wanted as floats too.
  AlphaMode alpha = AlphaMode::Straight;
  FilteredChannels channels = FilteredChannels::All;

  [[nodiscard]] bool differentiates() const { return x.order > 0 || y.order > 0; }
  [[nodiscard]] bool changes_nothing() const {
    return x.sigma == 0 && y.sigma == 0 && !differentiates() && !unrounded;
  }
  bool operator==(const GaussParams&) const = default;
};

/// The unrounded plane holds luma, or else red, green and blue.
inline int unrounded_channels(const Format& format, const GaussParams& params) {
  return format.model == ColorModel::Rgb && params.channels == FilteredChannels::All ? 3 : 1;
}

/// With replicated edges, at a cost that does not grow with sigma.
SeparablePlan plan_gauss(const Format& format, Size frame, Field field, const GaussParams& params);

}  // namespace cudafilters

#pragma once

#include "core/separable/plan.hpp"

namespace cudafilters {

/// Sigmas are in luma pixels of the whole frame.
struct GaussParams {
  double sigma_x = 0;
  double sigma_y = 0;

  bool operator==(const GaussParams&) const = default;
};

/// The sampled Gaussian with replicated edges, at a cost that does not grow with sigma.
SeparablePlan plan_gauss(const Format& format, Size frame, Field field, const GaussParams& params);

}  // namespace cudafilters

#pragma once

#include <vector>

#include "core/separable/plan.hpp"

namespace cudafilters {

inline constexpr int kMaxKernelTaps = 255;

/// The user's own taps. An anchor of -1 is the centre, or the tap just after it.
struct ConvolveParams {
  std::vector<double> kernel_x{1};
  std::vector<double> kernel_y{1};
  int anchor_x = -1;
  int anchor_y = -1;
  double multiplier = 1;
  double offset = 0;
  Border border = Border::Replicate;
  AlphaMode alpha = AlphaMode::Straight;
  FilteredChannels channels = FilteredChannels::All;

  bool operator==(const ConvolveParams&) const = default;
};

/// The same correlation on every plane of colour. Throws, naming the property, if the taps are
/// unusable.
SeparablePlan plan_convolve(const Format& format, Size frame, Field field,
                            const ConvolveParams& params);

/// The same for a plane that is no picture.
PlanePlan plan_convolve_plane(Size frame, Field field, const ConvolveParams& params);

}  // namespace cudafilters

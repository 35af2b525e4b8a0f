#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/color/conversion.hpp"
#include "core/resize/placement.hpp"
#include "core/tensor/shape.hpp"
#include "core/tensor/tap_rule.hpp"

namespace cudafilters {

struct TensorParams {
  FrameCoding from;
  TensorShape shape;
  Resampling resampling;
  std::uint32_t pad_color = 0xFF000000;

  /// None, one for all channels, or one for each in the tensor's order.
  std::vector<double> mean;
  std::vector<double> deviation;

  bool operator==(const TensorParams&) const = default;
};

/// For each channel of the tensor.
struct Normalization {
  std::array<float, 3> gain{};  ///< From a share of 1.
  std::array<float, 3> offset{};
  std::array<float, 3> pad{};  ///< As such a share.
};

struct TensorPlan {
  FrameCoding from;
  TensorShape shape;
  Resampling resampling;
  Conversion conversion;  ///< To unrounded 8-bit levels.
  Normalization normalization;
};

/// Throws for a mean or a deviation that cannot be used.
TensorPlan plan_tensor(const TensorParams& params);

/// The resolutions that a format can have: that of luma, and that of subsampled chroma.
inline constexpr int kSampleGrids = 2;

/// One item of a batch. Without an area it is all border.
struct TensorItem {
  Rect area;
  std::array<TapRule, kSampleGrids> x;
  std::array<TapRule, kSampleGrids> y;
};

/// `placement` does not rotate, and its source lies within the frame.
TensorItem plan_item(const TensorPlan& plan, const Placement& placement);

}  // namespace cudafilters

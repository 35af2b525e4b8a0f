#pragma once

#include <cstdint>

#include "core/color/reader.hpp"
#include "core/exec/future.hpp"
#include "core/exec/operator.hpp"

namespace cudafilters {

enum class Combination : std::uint8_t { Replace, And, Or };

/// All ends are within it.
struct HsvRange {
  float first_hue;  ///< From 0 up to 360 degrees.
  float last_hue;   ///< Up to 360 beyond the first.
  float least_saturation;
  float most_saturation;
  float least_value;
  float most_value;
};

/// What is done with masks besides comparing luma. All that it writes is 0 or 255.
class MaskOperator : public Operator {
 public:
  /// `colors` gives RGB.
  virtual void select(const ColorReader& colors, const HsvRange& range, const Plane& mask) = 0;

  /// Changes `mask` in place. All but 0 is set in `earlier`.
  virtual void combine(const Plane& earlier, Combination how, const Plane& mask) = 0;

  virtual Future<std::uint64_t> count(const Plane& mask) = 0;
};

}  // namespace cudafilters

#pragma once

#include <array>
#include <vector>

#include "core/image/image.hpp"
#include "core/separable/taps.hpp"

namespace cudafilters {

struct Stage {
  SharedTaps x;
  SharedTaps y;

  [[nodiscard]] Size out_size() const { return {x->shape.out_size, y->shape.out_size}; }
};

/// What becomes of a plane's filtered values:
///
///     result = weight * filtered + input_weight * input
///     level  = round(offset + gain * result)
struct Epilogue {
  static constexpr int kNone = -1;

  float weight = 1;
  float input_weight = 0;
  float gain = 1;
  float offset = 0;
  int kept_channel = kNone;  ///< Copied from the input instead.

  /// For each channel, the channel of the unrounded plane that gets its result.
  std::array<int, kMaxChannels> slots{kNone, kNone, kNone, kNone};
};

/// Stages run in order with floats between them; only the last rounds. Without stages, the plane
/// is left alone.
struct PlanePlan {
  std::vector<Stage> stages;
  Epilogue epilogue;

  /// Whether the taps are the definition itself, and not cut short or fitted to it.
  bool exact = false;

  /// For a target of floats: how much the step that reads them can enlarge their errors.
  double later_gain = 1;
};

using SeparablePlan = std::array<PlanePlan, kMaxPlanes>;

}  // namespace cudafilters

// The taps of `core/resize/axis.hpp` as a formula, for boxes that change with every frame.
#pragma once

#include <algorithm>

#include "core/resize/axis.hpp"

namespace cudafilters {

/// The inputs of one output.
struct TapWindow {
  int centre;
  int begin;
  int end;
};

/// Positions are exact: input j covers `unit * j` to `unit * (j + 1)`. The limit on a frame's side
/// keeps them below 2^30.
struct TapRule {
  TapRule() = default;

  /// From the samples of `in` to a row of `length` pixels.
  TapRule(const SampleSpan& in, int length, Resampling resampling);

  [[nodiscard]] CF_PORTABLE TapWindow window(int output) const {
    const int centre = std::min(first_centre + output * advance, last_centre);
    const int begin = clamp((centre - reach + unit / 2) / unit, 0, count - 1);
    return {centre, begin, clamp((centre + reach - unit / 2) / unit + 1, begin + 1, count)};
  }

  /// Of an input in the window. The weights have still to be divided by their sum.
  [[nodiscard]] CF_PORTABLE float weight(const TapWindow& of, int input) const {
    return weight_by(method, of, input);
  }

  /// Calls `visit(tap, weight)` for the whole window. The usual method gets a loop without
  /// branches.
  template <class Visit>
  CF_PORTABLE void for_each_weight(const TapWindow& of, const Visit& visit) const {
    const auto loop = [&](ResizeMethod known) {
      CF_KEEP_LOOP
      for (int k = 0; k < of.end - of.begin; ++k) visit(k, weight_by(known, of, of.begin + k));
    };
    if (method == ResizeMethod::Bicubic) {
      loop(ResizeMethod::Bicubic);
    } else {
      loop(method);
    }
  }

  [[nodiscard]] CF_PORTABLE float weight_by(ResizeMethod known, const TapWindow& of,
                                            int input) const {
    if (known == ResizeMethod::Nearest) return 1;
    const int distance = std::abs(input * unit + unit / 2 - of.centre);
    const float weight = known == ResizeMethod::Area
                             ? static_cast<float>(std::min({reach - distance, advance, unit}))
                             : filter_weight(known, static_cast<float>(distance) * inverse_scale);
    return distance < reach ? weight : 0;
  }

  int first = 0;  ///< The sample of the plane that is input 0.
  int count = 0;
  int unit = 0;
  int advance = 0;  ///< From one output to the next.
  int first_centre = 0;
  int last_centre = 0;
  int reach = 0;
  int most_taps = 0;
  float inverse_scale = 0;
  ResizeMethod method = ResizeMethod::Nearest;
};

}  // namespace cudafilters

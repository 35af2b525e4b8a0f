// A block is too small to tell coarse noise from picture. So the frames are also filtered at half
// their size, and what is found there takes the place of the low frequencies.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/denoise/planes.hpp"
#include "core/flow/grid.hpp"

namespace cudafilters {

/// The mean of each square of four. The border stands in beyond an odd edge.
struct HalvePlane {
  Bordered<std::uint16_t> source;
  Bordered<std::uint16_t> target;

  [[nodiscard]] CF_PORTABLE int read(int x, int y) const {
    const std::uint16_t* above = &source(2 * x, 2 * y);
    const std::uint16_t* below = above + source.stride;
    return (above[0] + above[1] + below[0] + below[1] + 2) / 4;
  }
  CF_PORTABLE void write(int x, int y, int level) const {
    target(x, y) = static_cast<std::uint16_t>(level);
  }
};

/// How much more noise the coarse scale has found in each of its pixels.
struct CompareScales {
  PlaneEstimate fine;
  Size size;
  PlaneEstimate coarse;
  Grid<float> excess;

  CF_PORTABLE void operator()(int x, int y) const {
    const int right = std::min(2 * x + 1, size.width - 1);
    const int bottom = std::min(2 * y + 1, size.height - 1);
    const float sum =
        (fine(2 * x, 2 * y) + fine(right, 2 * y)) + (fine(2 * x, bottom) + fine(right, bottom));
    // Much more than this is picture that only the fine scale has kept.
    const float most = 0.2F * fine.sigma;
    const float more = coarse(x, y) - sum / 4;
    excess(x, y) = more / (1 + squared(more / most));
  }
};

/// Adds that to the four pixels under each coarse one, through a Gaussian of 1.8 pixels. The coarse
/// scale's own highest frequencies are no better than the fine one's.
struct AdoptExcess {
  Grid<float> excess;
  PlaneEstimate fine;

  CF_PORTABLE void operator()(int x, int y) const {
    std::array<Pair<float>, kTaps> rows;
    CF_UNROLL
    for (int j = 0; j < kTaps; ++j) {
      rows[j] = spread([&](int i) { return excess.clamped(x + i - kTaps / 2, y + j - kTaps / 2); });
    }
    CF_UNROLL
    for (int i = 0; i < 2; ++i) {
      const Pair<float> column = spread([&](int j) { return rows[j][i]; });
      CF_UNROLL
      for (int j = 0; j < 2; ++j) fine.add(2 * x + i, 2 * y + j, column[j]);
    }
  }

 private:
  static constexpr int kTaps = 5;

  /// For the first and the second pixel under the middle tap.
  template <class Value>
  CF_PORTABLE static Pair<float> spread(const Value& value) {
    const std::array at{value(0), value(1), value(2), value(3), value(4)};
    const auto side = [&](float farthest, float near, float far) {
      return 0.07F * farthest + 0.32F * near + 0.44F * at[2] + 0.17F * far;
    };
    return {side(at[0], at[1], at[3]), side(at[4], at[3], at[1])};
  }
};

}  // namespace cudafilters

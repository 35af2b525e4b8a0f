// How the light has changed from the model to the frame.
//
// The model takes each change over, under the foreground too. So the usual change is a small one.
#pragma once

#include <array>

#include "core/background/model.hpp"

namespace cudafilters {

/// Runs from -1 to 1 on both axes.
struct Place {
  float x;
  float y;
};

struct Exposure {
  /// A gain, an offset, a bend, and five terms by which the gain varies over the frame.
  static constexpr int kTerms = 8;
  using Terms = std::array<float, kTerms>;

  /// None exceeds 1.
  CF_PORTABLE static Terms terms_of(float luma, Place at) {
    const float share = luma / 256;
    return {share,
            1,
            share * (1 - share),
            share * at.x,
            share * at.y,
            share * at.x * at.x,
            share * at.x * at.y,
            share * at.y * at.y};
  }

  [[nodiscard]] CF_PORTABLE Triple apply(const Triple& color, Place at) const {
    // Only what depends on x or on the colour is left once a compiler has hoisted the rest.
    constexpr float kShare = 1.0F / 256;
    const float of_row = 1 + kShare * (luma[0] + at.y * (luma[4] + at.y * luma[7]));
    const float gain =
        of_row + at.x * (kShare * (luma[3] + at.y * luma[6]) + at.x * (kShare * luma[5]));
    const float bend = kShare * luma[2] - color[0] * (kShare * kShare * luma[2]);
    const auto difference = [&](int i) {
      return color[i + 1] * (gain + kShare * chroma[i][0]) + color[0] * (kShare * chroma[i][1]);
    };
    return {color[0] * (gain + bend) + luma[1], difference(0), difference(1)};
  }

  Terms luma;  ///< The levels that each term adds.

  /// For each difference, the levels that its own share adds, and those that luma's does.
  std::array<std::array<float, 2>, 2> chroma;

  /// The variances that the fit leaves.
  float luma_noise;
  float chroma_noise;

  /// 0, unless the frame has little to do with the model. Then 1 and the ticks for which that has
  /// been so. The model waits for the end of a flash or a dropout, and after a cut starts anew.
  int lost_ticks;

  static constexpr int kLongestLoss = kTicksPerSecond / 2;
  [[nodiscard]] CF_PORTABLE bool is_new_scene() const { return lost_ticks > kLongestLoss; }
};

}  // namespace cudafilters

// Finds the places that no motion explains, such as a subtitle that changes or a cut in an inset.
//
// What is merely being covered lacks a match in one frame alone, and what is too fast to follow is
// mostly blurred. So they are told by sharp detail that lacks a match in both.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/flow/patch_match.hpp"
#include "core/interp/layers.hpp"

namespace cudafilters {

/// Sums over the cells that are nearest to one patch.
struct alignas(8) DetailTally {
  float all;
  float unmatched;
};

struct TallyDetail {
  Pair<Level> frames;
  Pair<Grid<Surface>> surfaces;
  Grid<Stillness> before;  ///< In the last pair, if there was one.
  Grid<DetailTally> tallies;

  CF_PORTABLE void operator()(int column, int row) const {
    // The least error of the flow leaves a part of a sharp edge unmatched.
    constexpr float kUnmatched = 9;
    constexpr float kUnmatchedPerDetail = 0.1F;
    // Many letters of a new text find a like one in the old, which stood still until now.
    constexpr float kStoodGain = 7;
    constexpr float kStoodDetail = 30;
    const Pair<Doubts> doubts{doubts_of(0, column, row), doubts_of(1, column, row)};
    DetailTally tally{};
    CF_UNROLL
    for (int i = 0; i < kSamples; ++i) {
      const auto [x, y] = sample(i, column, row);
      const float earlier = detail_of(frames[0], x, y);
      const float detail = std::max(earlier, detail_of(frames[1], x, y));
      const float doubt = squared(std::max(std::min(doubts[0][i], doubts[1][i]), 0.0F));
      const bool stood = earlier > kStoodDetail && stood_still(x, y);
      tally.all += detail;
      tally.unmatched += (detail + (stood ? kStoodGain * earlier : 0)) * doubt /
                         (doubt + squared(kUnmatched + kUnmatchedPerDetail * detail));
    }
    tallies(column, row) = tally;
  }

 private:
  static constexpr int kSamples = kPatchStride * kPatchStride / 2;
  using Doubts = std::array<float, kSamples>;

  /// Those of one colour of a chessboard.
  CF_PORTABLE static std::array<int, 2> sample(int index, int column, int row) {
    const int down = index / (kPatchStride / 2);
    return {first_pixel_near(column) + 2 * (index % (kPatchStride / 2)) + down % 2,
            first_pixel_near(row) + down};
  }

  /// Of all the cells that its detail comes from.
  [[nodiscard]] CF_PORTABLE bool stood_still(int x, int y) const {
    bool still = before.cells != nullptr;
    for (int direction = 0; still && direction < 4; ++direction) {
      const auto [column, row] = beside(x, y, direction, 1);
      still = before.clamped(column, row) != Stillness::Changes;
    }
    return still;
  }

  CF_PORTABLE static float detail_of(const Level& frame, int x, int y) {
    constexpr float kMostDetail = 100;
    return lesser(std::abs(2 * frame(x, y) - frame(x - 1, y) - frame(x + 1, y)) +
                      std::abs(2 * frame(x, y) - frame(x, y - 1) - frame(x, y + 1)),
                  kMostDetail);
  }

  /// A change of the light, and leaving the frame, are explanations too.
  [[nodiscard]] CF_PORTABLE Doubts doubts_of(int side, int column, int row) const {
    Doubts doubts;
    Doubts changes;
    float light = 0;
    CF_UNROLL
    for (int i = 0; i < kSamples; ++i) {
      const auto [x, y] = sample(i, column, row);
      const Surface surface = surfaces[side].clamped(x, y);
      const Vec2 end = point(x, y) + surface.motion;
      changes[i] = frames[1 - side].bilinear(end) - frames[side](x, y);
      light += changes[i] * (1.0F / kSamples);
      doubts[i] = shows(frames[side].size(), end) ? surface.depth : 0;
    }
    // Light changes all pixels alike.
    constexpr float kPerUneven = 2;
    float even = std::abs(light);
    CF_UNROLL
    for (int i = 0; i < kSamples; ++i) {
      even -= std::abs(changes[i] - light) * (kPerUneven / kSamples);
    }
    CF_UNROLL
    for (int i = 0; i < kSamples; ++i) doubts[i] -= std::max(even, 0.0F);
    return doubts;
  }
};

/// Pools the tallies over about a word of a subtitle.
struct FindUnexplained {
  Grid<DetailTally> tallies;
  Grid<float> unexplained;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr int kColumns = 12;
    constexpr int kRows = 6;
    constexpr float kFlatDetail = 134;
    constexpr float kLeastShare = 0.13F;
    constexpr float kRamp = 0.1F;
    // A tent, since a box would show its edges in the picture. Its weights add up to this.
    DetailTally sum{kFlatDetail * squared(kColumns * kRows), 0};
    for (int j = 1 - kRows; j < kRows; ++j) {
      CF_UNROLL
      for (int i = 1 - kColumns; i < kColumns; ++i) {
        const DetailTally tally =
            tallies.contains(x + i, y + j) ? tallies(x + i, y + j) : DetailTally{};
        const auto weight = static_cast<float>((kColumns - std::abs(i)) * (kRows - std::abs(j)));
        sum = {sum.all + tally.all * weight, sum.unmatched + tally.unmatched * weight};
      }
    }
    unexplained(x, y) = clamp((sum.unmatched / sum.all - kLeastShare) * (1 / kRamp), 0.0F, 1.0F);
  }
};

}  // namespace cudafilters

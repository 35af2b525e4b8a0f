// Finds the places that no motion explains, such as a subtitle that changes or a cut in an inset.
//
// What is merely being covered lacks a match in one frame alone, and what is too fast to follow is
// mostly blurred. So they are told by sharp detail that lacks a match in both.
#pragma once

#include <algorithm>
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
    constexpr float kMostDetail = 100;
    constexpr float kUnmatched = 10.5F;
    // Many letters of a new text find a like one in the old, which stood still until now.
    constexpr float kStoodGain = 4.3F;
    DetailTally tally{};
    CF_UNROLL
    for (int i = 0; i < kPatchStride * kPatchStride / 2; ++i) {
      const int down = i / (kPatchStride / 2);
      const int x = first_pixel_near(column) + 2 * (i % (kPatchStride / 2)) + down % 2;
      const int y = first_pixel_near(row) + down;
      const auto detail_of = [&](const Level& frame) {
        return std::abs(2 * frame(x, y) - frame(x - 1, y) - frame(x + 1, y)) +
               std::abs(2 * frame(x, y) - frame(x, y - 1) - frame(x, y + 1));
      };
      const float detail =
          std::min(std::max(detail_of(frames[0]), detail_of(frames[1])), +kMostDetail);
      const float depth =
          std::min(surfaces[0].clamped(x, y).depth, surfaces[1].clamped(x, y).depth);
      const float doubt = squared(std::max(depth, 0.0F));
      const bool stood = before.cells != nullptr && before.clamped(x, y) != Stillness::Changes;
      tally.all += detail;
      tally.unmatched += detail * (stood ? kStoodGain : 1) * doubt / (doubt + squared(kUnmatched));
    }
    tallies(column, row) = tally;
  }
};

/// Pools the tallies over about a word of a subtitle.
struct FindUnexplained {
  Grid<DetailTally> tallies;
  Grid<float> unexplained;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr int kColumns = 11;
    constexpr int kRows = 9;
    constexpr float kFlatDetail = 130;
    constexpr float kLeastShare = 0.25F;
    constexpr float kRamp = 0.1F;
    DetailTally sum{kFlatDetail * kColumns * kRows, 0};
    for (int j = -kRows / 2; j <= kRows / 2; ++j) {
      CF_UNROLL
      for (int i = 1 - kColumns; i < kColumns; i += 2) {
        const DetailTally tally = tallies.clamped(x + i + (j & 1), y + j);
        sum = {sum.all + tally.all, sum.unmatched + tally.unmatched};
      }
    }
    unexplained(x, y) = clamp((sum.unmatched / sum.all - kLeastShare) * (1 / kRamp), 0.0F, 1.0F);
  }
};

}  // namespace cudafilters

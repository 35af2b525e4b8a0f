// Denoising: the thresholded blocks that cover a pixel, averaged.
//
// Blocks start every `Step` pixels both ways, which makes 64 / Step^2 shifts. A lane owns one
// column of blocks and slides down it, so each row is transformed once forward and once back. A
// group of `Step` pixels then sums what its own lane and the lanes to its left made of it.
#pragma once

#include <array>
#include <cmath>
#include <type_traits>

#include "core/dct/denoise.hpp"
#include "core/image/image.hpp"

namespace cudafilters {

/// Where the groups lie, on either axis.
template <int Step>
struct Groups {
  /// How many further groups a block covers.
  static constexpr int kOverlap = kDctSide / Step - 1;

  /// With fewer than 64 shifts none coincides with JPEG's blocks, which would keep their edges.
  CF_PORTABLE static int start(int group) { return group * Step - Step / 2; }
  CF_PORTABLE static int count(int pixels) { return ceil_div(pixels + Step / 2, Step); }
};

/// Calls `function` with the step for 4, 16 or 64 `shifts` as a compile-time constant.
template <class Function>
void with_step(int shifts, Function function) {
  if (shifts == 4) function(std::integral_constant<int, 4>{});
  if (shifts == 16) function(std::integral_constant<int, 2>{});
  if (shifts == 64) function(std::integral_constant<int, 1>{});
}

/// Beyond an edge the picture is reflected. A repeated pixel would make its noise look like signal.
CF_PORTABLE int reflected(int index, int length) {
  while (index < 0 || index >= length) index = (index < 0 ? 0 : 2 * length) - 1 - index;
  return index;
}

/// 1 or 0.
CF_PORTABLE float reaches(float value, float threshold) {
  return std::abs(value) >= threshold ? 1.0F : 0.0F;
}

template <class Real, int Step>
class SlidingBlock {
 public:
  using Rows = std::array<DctRow<Real>, Step>;

  /// What all blocks of the column make of one group of rows.
  struct Estimate {
    Rows sums;
    Real weight;
  };

  CF_PORTABLE void push(const Rows& levels) {
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      rows_[y] = y < kKeptRows ? rows_[y + Step] : dct_forward(levels[y - kKeptRows]);
    }
  }

  /// Adds the block of the last 8 rows, and returns its first group, which no later block covers.
  CF_PORTABLE Estimate filter(const Shrinkage& shrinkage) {
    // A block that keeps little holds little noise. Its DC counts as a quarter.
    Real kept(0.25F);
    DctBlock<Real> columns;
    CF_UNROLL
    for (int x = 0; x < kDctSide; ++x) {
      DctRow<Real> column = dct_forward(column_of(rows_, x));
      CF_UNROLL
      for (int y = 0; y < kDctSide; ++y) {
        Real gain(shrinkage.gains[y][x]);
        if (x + y > 0) {
          const Real stays = reaches(column[y], shrinkage.thresholds[y][x]);
          kept = kept + stays;
          gain = gain * stays;
        }
        column[y] = column[y] * gain;
      }
      columns[x] = dct_inverse(column);
    }
    return accumulate(columns, Real(1.0F) / kept);
  }

 private:
  static constexpr int kKeptRows = kDctSide - Step;
  static constexpr int kKeptGroups = Groups<Step>::kOverlap;

  CF_PORTABLE Estimate accumulate(const DctBlock<Real>& columns, const Real& weight) {
    Estimate finished;
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      DctRow<Real> row;
      CF_UNROLL
      for (int x = 0; x < kDctSide; ++x) {
        row[x] = columns[x][y] * weight;
        if (y < kKeptRows) row[x] = row[x] + sums_[y][x];
      }
      if (y < Step) {
        finished.sums[y] = dct_inverse(row);
      } else {
        sums_[y - Step] = row;
      }
    }
    finished.weight = weights_[0] + weight;
    CF_UNROLL
    for (int i = 0; i < kKeptGroups; ++i) {
      weights_[i] = i + 1 < kKeptGroups ? weights_[i + 1] + weight : weight;
    }
    return finished;
  }

  // Rows are held transformed horizontally.
  DctBlock<Real> rows_{};
  std::array<DctRow<Real>, kKeptRows> sums_{};
  std::array<Real, kKeptGroups> weights_{};
};

}  // namespace cudafilters

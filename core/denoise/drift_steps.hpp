// Noise has no mean over a large area. What was taken for noise there is brightness or colour that
// came in from other frames, too faint for any one stack to notice, and it is given back.
#pragma once

#include <algorithm>

#include "core/denoise/residual.hpp"

namespace cudafilters {

/// The mean of a plane's residual in each cell.
struct Drift {
  static constexpr int kCellSide = 16;

  Drift() = default;

  /// Interpolation about halves the power of a cell's mean. It is never 0, which would give 0 / 0.
  Drift(Grid<float> means, float sigma)
      : cells(means), by_chance(squared(sigma / kCellSide) / 2 + 1e-6F) {}

  static Size cells_of(Size plane) {
    return {ceil_div(plane.width, kCellSide), ceil_div(plane.height, kCellSide)};
  }

  /// Between the cells' middles, and the less of it the more likely it is chance.
  [[nodiscard]] CF_PORTABLE float at(int x, int y) const {
    // Counted from a cell before the first, so that nothing is negative.
    const int column = (x + kCellSide / 2) / kCellSide;
    const int row = (y + kCellSide / 2) / kCellSide;
    const auto share = [](int pixel) {
      return (static_cast<float>((pixel + kCellSide / 2) % kCellSide) + 0.5F) * (1.0F / kCellSide);
    };
    const auto in_column = [&](int i) {
      return mix(cells.clamped(i, row - 1), cells.clamped(i, row), share(y));
    };
    const float mean = mix(in_column(column - 1), in_column(column), share(x));
    return mean * squared(mean) / (squared(mean) + by_chance);
  }

  Grid<float> cells;
  float by_chance = 1;  ///< The power that noise alone gives such a mean.
};

/// Each column of pixels within each row of cells.
struct SumDriftColumns {
  PlaneResidual residual;
  int height;
  Grid<float> columns;

  CF_PORTABLE void operator()(int x, int row) const {
    int sum = 0;
    CF_UNROLL
    for (int i = 0; i < Drift::kCellSide; ++i) {
      sum += residual.steps(x, std::min(row * Drift::kCellSide + i, height));
    }
    columns(x, row) = static_cast<float>(sum) * residual.step();
  }
};

/// A partial cell counts as if the rest had no drift, since its few pixels say little.
struct SumDriftCells {
  Grid<float> columns;
  Drift drift;

  CF_PORTABLE void operator()(int column, int row) const {
    float sum = 0;
    CF_UNROLL
    for (int i = 0; i < Drift::kCellSide; ++i) {
      const int x = column * Drift::kCellSide + i;
      if (x < columns.size.width) sum += columns(x, row);
    }
    drift.cells(column, row) = sum * (1.0F / (Drift::kCellSide * Drift::kCellSide));
  }
};

}  // namespace cudafilters

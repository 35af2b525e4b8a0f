// What the stacks have taken for noise in a frame, once all of them have had their say.
#pragma once

#include <cstdint>

#include "core/denoise/planes.hpp"
#include "core/flow/grid.hpp"

namespace cudafilters {

/// A block's row of cells, which starts at a multiple of its size and is read at once.
template <class T>
struct alignas(16) BlockRow {
  DctRow<T> cells;

  CF_PORTABLE static BlockRow& at(const Bordered<T>& plane, int x, int y) {
    return *reinterpret_cast<BlockRow*>(&plane(x, y));
  }
};

/// One plane of a `Residual`. Its border is 0.
struct PlaneResidual {
  static constexpr float kStepsPerSigma = 1024;

  Bordered<std::int16_t> steps;
  float sigma;

  /// In the levels of `Colors`.
  [[nodiscard]] CF_PORTABLE float step() const { return sigma / kStepsPerSigma; }
};

struct Residual {
  ColorPlanes<std::int16_t> steps;
  PerColor sigmas{};  ///< In the levels of `Colors`.

  [[nodiscard]] PlaneResidual operator[](int plane) const { return {steps[plane], sigmas[plane]}; }
};

/// The nearest `Integer`, or the one at the end of its range.
template <class Integer>
CF_PORTABLE Integer saturated(float value) {
  constexpr float kMost = (1 << (8 * sizeof(Integer) - 1)) - 1;
  return static_cast<Integer>(floor_to_int(clamp(value, -kMost, kMost) + 0.5F));
}

/// For each row of a block, from the corner of the border on.
struct DivideSums {
  Bordered<NoiseSum> sums;
  Size size;
  Bordered<std::int16_t> steps;

  CF_PORTABLE void operator()(int column, int row) const {
    const int left = column * kDctSide - Bordered<NoiseSum>::kBorder;
    const int y = row - Bordered<NoiseSum>::kBorder;
    BlockRow<std::int16_t> result{};
    if (left >= 0 && y >= 0 && y < size.height) {
      // A division would keep each read from starting before it has ended.
      const auto own = BlockRow<NoiseSum>::at(sums, left, y);
      CF_UNROLL
      for (int x = 0; x < kDctSide; ++x) {
        const float mean = own.cells[x].mean(PlaneResidual::kStepsPerSigma);
        result.cells[x] = saturated<std::int16_t>(left + x < size.width ? mean : 0);
      }
    }
    BlockRow<std::int16_t>::at(steps, left, y) = result;
  }
};

}  // namespace cudafilters

// The per-pixel steps around the resampling: borders, rotations and picks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/color/color.hpp"
#include "core/image/orientation.hpp"

namespace cudafilters {

/// Fills a grid that leaps over `gap`: over its columns, and over its rows.
struct FillBeside {
  FillPixel fill;
  Rect gap;

  CF_PORTABLE void operator()(int x, int y) const {
    fill(x < gap.x ? x : x + gap.width, y < gap.y ? y : y + gap.height);
  }
};

/// A cell is a short column of the target. Neighbouring cells write neighbouring pixels, and in a
/// transpose each reads neighbouring pixels, so that neither side wastes what it fetches.
inline constexpr int kRotationRows = 8;

inline Size rotation_grid(Size target) {
  return {target.width, ceil_div(target.height, kRotationRows)};
}

/// `Pixel` is a whole pixel, as aligned as both planes allow.
template <class Pixel>
struct MoveColumn {
  RotatedView source;
  Plane target;

  CF_PORTABLE void operator()(int x, int cell) const {
    // All loads come first, so that none waits for a store that might alias it.
    std::array<Pixel, kRotationRows> pixels;
    const int top = cell * kRotationRows;
    CF_UNROLL
    for (int i = 0; i < kRotationRows; ++i) {
      pixels[i] =
          *reinterpret_cast<const Pixel*>(source.at(x, clamp(top + i, 0, target.height - 1)));
    }
    CF_UNROLL
    for (int i = 0; i < kRotationRows; ++i) {
      if (top + i < target.height) target.row<Pixel>(top + i)[x] = pixels[i];
    }
  }
};

/// For pixels of any size, which are moved in `Unit`s. A negative index gives zeros.
template <class Unit>
struct GatherPixel {
  RotatedView source;
  const int* columns;  ///< Both may be null, for the pixel's own place.
  const int* rows;
  Plane target;

  CF_PORTABLE void operator()(int x, int y) const {
    const int column = columns != nullptr ? columns[x] : x;
    const int row = rows != nullptr ? rows[y] : y;
    const int units = target.pixel_bytes() / int{sizeof(Unit)};
    for (int i = 0; i < units; ++i) {
      target.row<Unit>(y)[x * units + i] =
          column < 0 || row < 0 ? 0 : reinterpret_cast<const Unit*>(source.at(column, row))[i];
    }
  }
};

/// In place. Each axis goes to one axis, so an unknown value does not spread to the other.
struct TurnVector {
  Plane vectors;
  bool swaps;
  std::array<float, 2> scales;

  CF_PORTABLE void operator()(int x, int y) const {
    std::array<float, 2>& vector = vectors.row<std::array<float, 2>>(y)[x];
    vector = {scales[0] * (swaps ? vector[1] : vector[0]),
              scales[1] * (swaps ? vector[0] : vector[1])};
  }
};

}  // namespace cudafilters

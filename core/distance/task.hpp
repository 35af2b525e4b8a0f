#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "core/image/luma.hpp"

namespace cudafilters {

/// The frame's edge is no background.
struct Foreground {
  Luma levels;
  int threshold = 1;  ///< Its lowest level.
  bool invert = false;
};

/// The distance in a column without background. It exceeds any within a frame, and the sum of its
/// square and theirs still has 31 bits.
inline constexpr int kFarDistance = 2 * kMaxFrameSide;
inline constexpr int kFarSquare = kFarDistance * kFarDistance;

/// Any of them may be empty.
struct DistancePlanes {
  Plane rounded = {};  ///< Levels, which saturate.
  Plane floats = {};   ///< Infinite in a frame without background.
  Plane squares = {};  ///< Of 32 bits, and `kFarSquare` in such a frame.

  CF_PORTABLE void write(int x, int y, int square) const {
    const bool is_far = square >= kFarSquare;
    if (rounded.data != nullptr) {
      const int top = rounded.sample.max_level();
      rounded.set_level(x, y, 0, is_far ? top : clamp(rounded_root(square), 0, top));
    }
    if (floats.data != nullptr) {
      floats.row<float>(y)[x] = is_far ? std::numeric_limits<float>::infinity() : root(square);
    }
    if (squares.data != nullptr) squares.row<int>(y)[x] = is_far ? kFarSquare : square;
  }

 private:
  /// A float holds only the smaller squares exactly.
  CF_PORTABLE static float root(int square) {
    return square < 1 << 24 ? std::sqrt(static_cast<float>(square))
                            : static_cast<float>(std::sqrt(static_cast<double>(square)));
  }

  /// The float is a little off only near a whole number, where both neighbours give the same.
  CF_PORTABLE static int rounded_root(int square) {
    const auto below = static_cast<int>(std::sqrt(static_cast<float>(square)));
    return below + static_cast<int>(square > below * (below + 1));
  }
};

}  // namespace cudafilters

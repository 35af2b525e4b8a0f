// The watershed of a distance map, from its h-maxima.
//
// Each pixel goes uphill to a peak, and those of one peak are a basin. Two basins meet at passes. A
// basin whose peak stands less than the depth above its highest pass merges with the one beyond
// that pass, until none is left to merge. Pixels and passes are in strict orders, so the result
// does not depend on which merges first.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/image/image.hpp"
#include "core/label/links.hpp"

namespace cudafilters {

/// A pixel's index in a plane of 32-bit values.
using Spot = std::uint32_t;

/// The height of the lower of two neighbours, above the first one's spot and the direction to the
/// other. A higher pass has the larger number, and none is 0.
using Pass = std::uint64_t;

struct Relief {
  static Plane layout(Size frame) { return aligned_plane(frame, kUint32Sample); }

  Plane squares;  ///< Of the distances, in that layout. The background is 0.
  bool diagonal;
  double depth;

  /// It is even.
  [[nodiscard]] CF_PORTABLE Spot stride() const { return squares.stride / sizeof(std::uint32_t); }
  [[nodiscard]] CF_PORTABLE Spot spot(int x, int y) const { return y * stride() + x; }
  [[nodiscard]] CF_PORTABLE std::uint32_t height(Spot of) const {
    return squares.row<std::uint32_t>(0)[of];
  }

  /// Of equal heights, the earlier pixel counts as higher.
  [[nodiscard]] CF_PORTABLE std::uint64_t rank(Spot of) const {
    return std::uint64_t{height(of)} << 32 | ~of;
  }

  /// The highest of a pixel and its neighbours, or the pixel itself in the background.
  [[nodiscard]] CF_PORTABLE Spot uphill(int x, int y) const {
    if (height(spot(x, y)) == 0) return spot(x, y);
    std::uint64_t best = 0;
    CF_UNROLL
    for (int i = 0; i < 9; ++i) {
      if (!diagonal && i % 2 == 0 && i != 4) continue;
      const std::uint64_t other = rank(spot(clamp(x + i % 3 - 1, 0, squares.width - 1),
                                            clamp(y + i / 3 - 1, 0, squares.height - 1)));
      best = other > best ? other : best;
    }
    return ~static_cast<Spot>(best);
  }

  /// Calls `visit(neighbor, pass)` for the later neighbours of a pixel, all in the foreground.
  template <class Visit>
  CF_PORTABLE void for_each_pass(int x, int y, Visit visit) const {
    const Spot own = spot(x, y);
    const std::uint32_t own_height = height(own);
    if (own_height == 0) return;
    const bool has_right = x + 1 < squares.width;
    const bool has_below = y + 1 < squares.height;
    const auto try_direction = [&](unsigned direction, bool exists) {
      const Spot other = neighbor(own, direction);
      const std::uint32_t other_height = exists ? height(other) : 0;
      if (other_height == 0) return;
      visit(other, Pass{own_height < other_height ? own_height : other_height} << 32 | own << 2 |
                       direction);
    };
    try_direction(0, has_right);
    try_direction(1, diagonal && has_below && x > 0);
    try_direction(2, has_below);
    try_direction(3, diagonal && has_below && has_right);
  }

  [[nodiscard]] CF_PORTABLE static Spot near_side(Pass pass) {
    return static_cast<Spot>(pass) >> 2;
  }
  [[nodiscard]] CF_PORTABLE Spot far_side(Pass pass) const {
    return neighbor(near_side(pass), pass % 4);
  }

  [[nodiscard]] CF_PORTABLE bool merges(Spot peak, Pass pass) const {
    return std::sqrt(static_cast<double>(height(peak))) -
               std::sqrt(static_cast<double>(pass >> 32)) <
           depth;
  }

 private:
  [[nodiscard]] CF_PORTABLE Spot neighbor(Spot of, unsigned direction) const {
    return direction == 0 ? of + 1 : of + stride() + direction - 2;
  }
};

/// Each pixel's parent is a peak, and each peak's is the highest of its part.
struct WriteLinks {
  Relief relief;
  const Spot* parents;
  Plane links;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr Spot kNone = ~Spot{0};
    const auto part = [&](int column, int row) {
      if (column < 0 || row < 0) return kNone;
      const Spot spot = relief.spot(column, row);
      return relief.height(spot) == 0 ? kNone : parents[parents[spot]];
    };
    const auto link = [](Spot first, Spot second, int bit) {
      return static_cast<int>(first == second && first != kNone) << bit;
    };
    const Spot a = part(x - 1, y - 1);
    const Spot b = part(x, y - 1);
    const Spot c = part(x - 1, y);
    const Spot d = part(x, y);
    links.row<std::uint8_t>(y)[x] = (d != kNone ? kLinkedPixel : 0) | link(d, c, kLinkBits.d_c) |
                                    link(d, b, kLinkBits.d_b) | link(d, a, kLinkBits.d_a) |
                                    link(c, b, kLinkBits.c_b) | link(c, a, kLinkBits.c_a);
  }
};

}  // namespace cudafilters

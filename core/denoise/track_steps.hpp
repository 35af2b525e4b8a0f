// Finds the members of each stack.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "core/denoise/blocks.hpp"
#include "core/denoise/noise_curve.hpp"
#include "core/denoise/stack.hpp"

namespace cudafilters {

/// Follows a block along the optical flow, frame by frame both ways, for as long as it matches.
template <bool HasPilot>
struct FollowBlock {
  struct Frame {
    Bordered<std::uint16_t> noisy;
    Bordered<std::uint16_t> pilot;
    Pair<Grid<Vec2>> flows;  ///< To the earlier frame, and to the later.
  };

  std::array<Frame, kMaxStack> frames;
  int start;
  Size size;
  float cell;        ///< The side of the flow's cells, in pixels.
  NoiseCurve noise;  ///< In the levels of the planes.
  float tolerance;   ///< The greatest distance of a member, in variances of the noise.
  int bits;
  BlockGrid grid;
  Stacks stacks;

  template <class Lanes>
  CF_PORTABLE void operator()(int column, int row, const Lanes& lanes) const {
    Member* places = stacks.places(column, row);
    int first = start;
    int last = start;
    const auto put = [&](int place, Member member) {
      if (lanes.is_first()) places[place] = member;
    };
    const BlockPlace origin{grid.x(column), grid.y(row)};
    const BlockIn<Lanes> wanted = read_block<Lanes>(guide(start), origin);
    typename Lanes::Row sum(0.0F);
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) sum = sum + wanted[y];
    const std::uint8_t brightness = shade_of(static_cast<int>(lanes.sum(sum)) / kDctArea, bits);
    const float variance = squared(noise.at(brightness));
    put(start, {start, 0, 0});
    CF_KEEP_LOOP
    for (int side = 0; side < 2; ++side) {
      follow<Lanes>(origin, wanted, variance, side,
                    [&](Member member) { put(side == 0 ? --first : ++last, member); });
    }
    if (!lanes.is_first()) return;
    stacks.filled(column, row) = {static_cast<std::uint8_t>(first),
                                  static_cast<std::uint8_t>(last - first + 1), brightness};
  }

 private:
  template <class Lanes, class Add>
  CF_PORTABLE void follow(BlockPlace origin, const BlockIn<Lanes>& wanted, float variance, int side,
                          const Add& add) const {
    constexpr float kSameNoise = 0.4F;
    constexpr float kMiddle = (kDctSide - 1) / 2.0F;
    BlockIn<Lanes> before = read_block<Lanes>(frames[start].noisy, origin);
    Vec2 position = point(origin.x, origin.y);
    const int way = side == 0 ? -1 : 1;
    CF_KEEP_LOOP
    for (int i = start + way; i >= 0 && i < stacks.frames; i += way) {
      const Vec2 middle = (position + Vec2{kMiddle + 0.5F, kMiddle + 0.5F}) * (1 / cell);
      position = position + frames[i - way].flows[side].nearest(middle - Vec2{0.5F, 0.5F}) * cell;
      const BlockPlace near{floor_to_int(position.x + 0.5F), floor_to_int(position.y + 0.5F)};
      if (!is_in_reach(near, origin)) return;
      float error = 0;
      const BlockPlace offset =
          HasPilot ? best_neighbour<Lanes>(wanted, guide(i), near, error) : BlockPlace{};
      const BlockPlace place{near.x + offset.x, near.y + offset.y};
      position = position + point(offset.x, offset.y);
      const BlockIn<Lanes> noisy = read_block<Lanes>(frames[i].noisy, place);
      if constexpr (!HasPilot) error = block_distance<Lanes>(wanted, noisy.data());
      if (error > tolerance * variance) return;
      // A repeated frame, or a block that a codec has copied, would make its noise look like
      // signal.
      if (block_distance<Lanes>(before, noisy.data()) < kSameNoise * variance) continue;
      before = noisy;
      add(Member{i, place.x - origin.x, place.y - origin.y});
    }
  }

  [[nodiscard]] CF_PORTABLE const Bordered<std::uint16_t>& guide(int frame) const {
    return HasPilot ? frames[frame].pilot : frames[frame].noisy;
  }

  /// With a pixel to spare.
  [[nodiscard]] CF_PORTABLE bool is_in_reach(BlockPlace place, BlockPlace origin) const {
    return place.x > -kDctSide && place.y > -kDctSide && place.x < size.width &&
           place.y < size.height && std::abs(place.x - origin.x) < Member::kFarthest &&
           std::abs(place.y - origin.y) < Member::kFarthest;
  }

  /// No offset comes first, so that it wins a tie.
  CF_PORTABLE static constexpr int nearest_first(int index) { return index == 2 ? -1 : index; }

  /// The offset of up to a pixel at which `wanted` fits best, and the `error` there.
  template <class Lanes>
  CF_PORTABLE static BlockPlace best_neighbour(const BlockIn<Lanes>& wanted,
                                               const Bordered<std::uint16_t>& plane,
                                               BlockPlace place, float& error) {
    BlockPlace best{};
    error = std::numeric_limits<float>::infinity();
    CF_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int x = nearest_first(i);
      std::array<typename Lanes::Row, kDctSide + 2> rows;
      CF_UNROLL
      for (int y = 0; y < kDctSide + 2; ++y) {
        rows[y] = Lanes::load(&plane(place.x + x, place.y + y - 1));
      }
      CF_UNROLL
      for (int j = 0; j < 3; ++j) {
        const int y = nearest_first(j);
        const float own = block_distance<Lanes>(wanted, &rows[y + 1]);
        if (own < error) {
          error = own;
          best = {x, y};
        }
      }
    }
    return best;
  }
};

}  // namespace cudafilters

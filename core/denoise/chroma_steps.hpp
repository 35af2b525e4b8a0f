#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>

#include "core/denoise/blocks.hpp"
#include "core/denoise/noise_curve.hpp"
#include "core/denoise/stack.hpp"

namespace cudafilters {

/// Gives a block of chroma the stack of the luma at its middle, less the members of another colour.
struct MatchChroma {
  /// Of both planes: the pilots, if the pass has them.
  std::array<Pair<Bordered<std::uint16_t>>, kMaxStack> guides;
  Pair<NoiseCurve> noise;
  bool has_pilot;
  int start;
  Size size;
  Subsampling subsampling;
  BlockGrid grid;
  Stacks of_luma;
  Stacks stacks;

  template <class Lanes>
  CF_PORTABLE void operator()(int column, int row, const Lanes& lanes) const {
    // In variances. Chroma has little fine detail that a slight error in the motion would shift.
    constexpr float kNoisyMatch = 3.0F;
    constexpr float kPilotMatch = 0.1F;
    const BlockPlace origin{grid.x(column), grid.y(row)};
    const Size luma_blocks = of_luma.filled.size;
    const int luma_column = nearest_block(origin.x, subsampling.x, grid.left, luma_blocks.width);
    const int luma_row = nearest_block(origin.y, subsampling.y, grid.top, luma_blocks.height);
    const Stacks::Filled luma = of_luma.filled(luma_column, luma_row);
    const Member* candidates = of_luma.places(luma_column, luma_row) + luma.first;
    const Pair<BlockIn<Lanes>> wanted{read_block<Lanes>(guides[start][0], origin),
                                      read_block<Lanes>(guides[start][1], origin)};
    std::uint8_t count = 0;
    CF_KEEP_LOOP
    for (std::uint8_t i = 0; i < luma.count; ++i) {
      const Member member = candidates[i];
      const BlockPlace place{moved(origin.x, member.x, subsampling.x, size.width),
                             moved(origin.y, member.y, subsampling.y, size.height)};
      // A plane without noise is not filtered, and has no say.
      const auto differs = [&](int plane) {
        const float variance = squared(noise[plane].at(luma.brightness));
        const auto block = read_block<Lanes>(guides[member.frame][plane], place);
        return block_distance<Lanes>(wanted[plane], block.data()) >
                   (has_pilot ? kPilotMatch : kNoisyMatch) * variance &&
               variance > 0;
      };
      if (member.frame != start && (differs(0) || differs(1))) continue;
      if (lanes.is_first()) {
        stacks.places(column, row)[count] = {member.frame, place.x - origin.x, place.y - origin.y};
      }
      ++count;
    }
    if (lanes.is_first()) stacks.filled(column, row) = {0, count, luma.brightness};
  }

 private:
  [[nodiscard]] CF_PORTABLE int nearest_block(int corner, int factor, int first, int count) const {
    const int in_luma = (corner + kDctSide / 2) * factor - kDctSide / 2;
    return clamp((in_luma - first + grid.step / 2) / grid.step, 0, count - 1);
  }

  CF_PORTABLE static int moved(int corner, int luma_way, int factor, int length) {
    // Halves go towards no motion. Subsampling is by 1, 2 or 4.
    const int way = (std::abs(luma_way) + (factor - 1) / 2) >> (factor / 2);
    return clamp(corner + (luma_way < 0 ? -way : way), -kDctSide, length);
  }
};

}  // namespace cudafilters

// A stack is an 8x8 block of one frame, with the blocks that show the same in the frames round it.
#pragma once

#include <array>
#include <cstdint>

#include "core/denoise/planes.hpp"
#include "core/flow/field.hpp"

namespace cudafilters {

inline constexpr int kMaxRadius = 4;
inline constexpr int kMaxStack = 2 * kMaxRadius + 1;

/// The blocks that stacks start from: one every `step` pixels both ways, from before the edge.
struct BlockGrid {
  int step;
  int left;  ///< Of the first block, from 1 - `step` to 0.
  int top;

  [[nodiscard]] CF_PORTABLE int x(int column) const { return left + column * step; }
  [[nodiscard]] CF_PORTABLE int y(int row) const { return top + row * step; }
  [[nodiscard]] Size cover(Size plane) const {
    return {ceil_div(plane.width - left, step), ceil_div(plane.height - top, step)};
  }
};

/// One block of a stack, and how far it lies from the stack's start.
struct alignas(4) Member {
  std::int32_t frame : 6;
  std::int32_t x : 13;
  std::int32_t y : 13;

  static constexpr int kFarthest = (1 << 12) - 1;
};

/// For each block of a grid, a place for each frame. The members fill some in a row, by time.
struct Stacks {
  struct alignas(4) Filled {
    std::uint8_t first;
    std::uint8_t count;
    std::uint16_t brightness;
  };

  Grid<Filled> filled;
  Member* members;
  int frames;

  [[nodiscard]] CF_PORTABLE Member* places(int column, int row) const {
    return members + (static_cast<std::ptrdiff_t>(row) * filled.size.width + column) * frames;
  }
};

/// What a pass over the stacks needs of one frame.
struct StackFrame {
  Colors noisy;
  Colors pilot;            ///< The first pass's result, for the Wiener filter.
  NoiseEstimate estimate;  ///< Without cells if the pass adds nothing to this frame.
  FlowField arrival;       ///< Of the pair that ends here.
};

}  // namespace cudafilters

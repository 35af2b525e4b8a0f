// Small windows over 8-bit luma, without tables.
//
// A block slides a window down 256 columns, a thread for each, and leaves 16 rows of totals in
// shared memory. Then each thread slides across one chunk of one of those rows.
#pragma once

#include <array>
#include <cstdint>

#include "core/integral/statistics.hpp"
#include "cuda/chunks.cuh"

namespace cudafilters::cuda {

inline constexpr int kSlideThreads = 256;
inline constexpr int kSlideRows = kSlideThreads / kChunkPixels;

/// Starting a slide costs as much as the window is long. Beyond this, tables cost less.
inline constexpr int kMostSlideRadius = 32;

/// The pixels across that a block finishes; its other columns are only their surroundings.
CF_PORTABLE int slide_width(int radius) {
  return (kSlideThreads - 2 * radius) / kChunkPixels * kChunkPixels;
}

struct alignas(8) SlidingTotals {
  __device__ void slide(SlidingTotals entering, SlidingTotals leaving = {}) {
    sum += entering.sum - leaving.sum;
    squares += entering.squares - leaving.squares;
  }

  std::uint32_t sum;
  std::uint32_t squares;
};

/// One more in each row spreads a column over the banks.
using ColumnTotals = std::array<std::array<SlidingTotals, kSlideThreads + 1>, kSlideRows>;

template <class Reader>
__device__ void slide_down(Reader luma_at, Size size, int x, int top, int radius,
                           ColumnTotals& columns) {
  const auto pixel = [&](int y) {
    const bool inside = x >= 0 && x < size.width && y >= 0 && y < size.height;
    const std::uint32_t level = inside ? luma_at(x, y) : 0;
    return SlidingTotals{level, level * level};
  };
  SlidingTotals totals{};
#pragma unroll 8
  for (int y = top - radius - 1; y < top + radius; ++y) totals.slide(pixel(y));
#pragma unroll
  for (int row = 0; row < kSlideRows; ++row) {
    totals.slide(pixel(top + row + radius), pixel(top + row - radius - 1));
    columns[row][threadIdx.x] = totals;
  }
}

/// `columns` start at the left end of the first pixel's window.
__device__ inline void slide_across(const WindowTask& task, int x, int y,
                                    const SlidingTotals* columns) {
  const WindowRule& rule = task.rule;
  const int radius = rule.radius().width;
  const std::uint32_t rows = Reach(y, rule.radius().height, task.target.height).length();
  const Chunk luma = rule.needs_luma() ? read_chunk(task.source, x, y) : Chunk{};
  SlidingTotals totals{};
  for (int i = 0; i < 2 * radius; ++i) totals.slide(columns[i]);

  ChunkBytes levels{};
#pragma unroll
  for (int i = 0; i < kChunkPixels; ++i) {
    if (x + i >= task.target.width) break;
    totals.slide(columns[i + 2 * radius], i > 0 ? columns[i - 1] : SlidingTotals{});
    const Moments<std::uint32_t> window{totals.sum, totals.squares,
                                        rows * Reach(x + i, radius, task.target.width).length()};
    levels.set(i, rule.level(window, luma[i]));
    if (task.unrounded.data != nullptr) {
      task.unrounded.row<float>(y)[x + i] = static_cast<float>(rule.value<double>(window));
    }
  }
  write_chunk(task.target, x, y, levels);
}

static __global__ void __launch_bounds__(kSlideThreads)
    slide_windows(const __grid_constant__ WindowTask task) {
  __shared__ ColumnTotals columns;
  const Size size = task.source.size();
  const Size radius = task.rule.radius();
  const int width = slide_width(radius.width);
  const int left = static_cast<int>(blockIdx.x) * width;
  const int top = static_cast<int>(blockIdx.y) * kSlideRows;
  const auto thread = static_cast<int>(threadIdx.x);

  task.source.visit([&](auto luma_at) {
    slide_down(luma_at, size, left - radius.width + thread, top, radius.height, columns);
  });
  __syncthreads();

  const int row = thread % kSlideRows;
  const int start = thread / kSlideRows * kChunkPixels;
  if (start < width && left + start < size.width && top + row < size.height) {
    slide_across(task, left + start, top + row, &columns[row][start]);
  }
}

}  // namespace cudafilters::cuda

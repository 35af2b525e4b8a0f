// Small windows from 8 bits to 8 bits, without tables.
//
// A block slides a window down 256 columns, a thread for each, and leaves 16 rows of totals in
// shared memory. Then each thread slides across one chunk of one of those rows.
#include "cuda/integral/sliding.hpp"

#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/integral/statistics.hpp"
#include "cuda/runtime/chunks.cuh"

namespace cudafilters::cuda {
namespace {

constexpr int kSlideThreads = 256;
constexpr int kSlideRows = kSlideThreads / kChunkPixels;

/// Those that the block keeps totals of. With one less than its threads, they fit 32 KB.
constexpr int kSlideColumns = kTuning.slide_columns;
static_assert(kSlideColumns <= kSlideThreads);

/// Starting a slide costs as much as the window is long. Beyond this, tables cost less.
constexpr int kMostSlideRadius = 32;

/// The pixels of a row that a block finishes; its other columns are only their surroundings.
CF_PORTABLE int slide_width(int columns, int radius) {
  return (columns - 2 * radius) / kChunkPixels * kChunkPixels;
}

struct alignas(8) SlidingTotals {
  __device__ static SlidingTotals of(std::uint32_t level) { return {level, level * level}; }

  __device__ void slide(SlidingTotals entering, SlidingTotals leaving = {}) {
    sum += entering.sum - leaving.sum;
    squares += entering.squares - leaving.squares;
  }

  std::uint32_t sum;
  std::uint32_t squares;
};

/// The block's columns, and more to make whole chunks.
constexpr int kStagedChunks = kSlideThreads / kChunkPixels + 1;

/// The pixels make way for the totals.
union Shared {
  std::array<uint4, std::size_t{kStagedChunks} * (kSlideRows + 2 * kMostSlideRadius)> pixels;

  /// An odd length of the rows spreads a column over the banks.
  std::array<std::array<SlidingTotals, kSlideColumns | 1>, kSlideRows> columns;
};

/// All outside the picture becomes zeros.
__device__ void stage_pixels(const Plane& levels, int left, int top, unsigned rows,
                             Shared& shared) {
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < rows * kStagedChunks; i += kSlideThreads) {
    const int x = left + static_cast<int>(i % kStagedChunks) * kChunkPixels;
    const int y = top + static_cast<int>(i / kStagedChunks);
    if (x >= 0 && x < levels.width && y >= 0 && y < levels.height) {
      const auto* const chunk = rows_below(levels.data + x, y, static_cast<int>(levels.stride));
      __pipeline_memcpy_async(&shared.pixels[i], chunk, sizeof(uint4));
    } else {
      shared.pixels[i] = {};
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// `column` is at the top of the staged pixels.
__device__ std::array<SlidingTotals, kSlideRows> slide_down(const std::uint8_t* column,
                                                            int radius) {
  const auto level_at = [&](int row) -> std::uint32_t {
    const int offset = row * kStagedChunks * kChunkPixels;
    return column[offset];
  };
  SlidingTotals totals{};
#pragma unroll 7
  for (int row = 0; row < radius; ++row) {
    totals.slide(SlidingTotals::of(level_at(2 * row)));
    totals.slide(SlidingTotals::of(level_at(2 * row + 1)));
  }
  std::array<SlidingTotals, kSlideRows> all;
#pragma unroll
  for (int row = 0; row < kSlideRows; ++row) {
    const std::uint32_t in = level_at(row + 2 * radius);
    const std::uint32_t out = row > 0 ? level_at(row - 1) : 0;
    totals.slide({in - out, (in - out) * (in + out)});
    all[row] = totals;
  }
  return all;
}

/// One chunk of the target. `columns` start at the left end of its first window.
class ChunkOfWindows {
 public:
  __device__ ChunkOfWindows(const WindowTask& task, int x, int y, const SlidingTotals* columns)
      : task_(task),
        x_(x),
        y_(y),
        radius_(task.rule.radius().width),
        rows_(Reach(y, task.rule.radius().height, task.target.height).length()),
        columns_(columns) {
#pragma unroll 7
    for (int i = 0; i < radius_; ++i) {
      const int left = 2 * i;
      before_.slide(columns[left]);
      before_.slide(columns[left + 1]);
    }
  }

  /// Writes the chunk as if all its windows were whole, without a branch. Returns a bit for each
  /// pixel that has still to be decided.
  template <Statistic Kind>
  [[nodiscard]] __device__ unsigned estimate(const Plane& levels) const {
    constexpr unsigned kAll = (1U << kChunkPixels) - 1;
    if (task_.unrounded.data != nullptr) return kAll;
    Chunk<std::uint8_t> luma{};
    if (Kind >= Statistic::AboveMean) luma = read_chunk<std::uint8_t>(levels, x_, y_);
    Chunk<std::uint8_t> results;
    SlidingTotals totals = before_;
    unsigned open = kAll;
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) {
      const Estimate guess =
          task_.rule.estimate(Kind, advance(totals, i, 2 * radius_ + 1), luma.sample(i));
      results.set(i, guess.level);
      if (guess.sure) open ^= 1U << i;
    }
    write_chunk(task_.target, x_, y_, results);
    const int first_whole = clamp(radius_ - x_, 0, kChunkPixels);
    const int end_of_whole = clamp(levels.width - radius_ - x_, 0, kChunkPixels);
    return open | ((1U << first_whole) - 1) | kAll >> end_of_whole << end_of_whole;
  }

  __device__ void decide(const Plane& levels, unsigned open) const {
    SlidingTotals totals = before_;
#pragma unroll 1
    for (int x = x_; open != 0 && x < levels.width; ++x, open >>= 1) {
      auto window = advance(totals, x - x_, 0);
      if (open % 2 == 0) continue;
      window.count = rows_ * Reach(x, radius_, levels.width).length();
      task_.target.row<std::uint8_t>(y_)[x] =
          task_.rule.level(window, levels.row<std::uint8_t>(y_)[x]);
      if (task_.unrounded.data != nullptr) {
        task_.unrounded.row<float>(y_)[x] = static_cast<float>(task_.rule.value<double>(window));
      }
    }
  }

 private:
  __device__ Moments<std::uint32_t> advance(SlidingTotals& totals, int i,
                                            std::uint32_t width) const {
    totals.slide(columns_[i + 2 * radius_], i > 0 ? columns_[i - 1] : SlidingTotals{});
    return {totals.sum, totals.squares, rows_ * width};
  }

  const WindowTask& task_;
  int x_;
  int y_;
  int radius_;
  std::uint32_t rows_;
  const SlidingTotals* columns_;
  SlidingTotals before_{};  ///< The first window without its last column.
};

/// `levels` is the task's source, packed.
template <Statistic Kind>
__global__ void __launch_bounds__(kSlideThreads, kTuning.resident_slides)
    slide_windows(const __grid_constant__ WindowTask task, const __grid_constant__ Plane levels) {
  __shared__ Shared shared;
  const Size radius = task.rule.radius();
  const int width = slide_width(kSlideColumns, radius.width);
  const int left = static_cast<int>(blockIdx.x) * width;
  const int top = static_cast<int>(blockIdx.y) * kSlideRows;
  const auto thread = static_cast<int>(threadIdx.x);

  await_previous_kernel();
  const int first_staged = (left - radius.width) & -kChunkPixels;
  stage_pixels(levels, first_staged, top - radius.height, kSlideRows + 2 * radius.height, shared);
  __syncthreads();
  const int x = left - radius.width + thread;
  const std::array totals = slide_down(
      reinterpret_cast<const std::uint8_t*>(&shared.pixels) + (x - first_staged), radius.height);
  __syncthreads();
  if (kSlideColumns == kSlideThreads || thread < kSlideColumns) {
#pragma unroll
    for (int row = 0; row < kSlideRows; ++row) shared.columns[row][thread] = totals[row];
  }
  __syncthreads();

  const int row = thread % kSlideRows;
  const int start = thread / kSlideRows * kChunkPixels;
  if (start >= width || left + start >= levels.width || top + row >= levels.height) return;
  const ChunkOfWindows chunk(task, left + start, top + row, &shared.columns[row][start]);
  chunk.decide(levels, chunk.estimate<Kind>(levels));
}

auto sliding_kernel(Statistic statistic) {
  switch (statistic) {
    case Statistic::Mean:
      return slide_windows<Statistic::Mean>;
    case Statistic::Deviation:
      return slide_windows<Statistic::Deviation>;
    case Statistic::AboveMean:
      return slide_windows<Statistic::AboveMean>;
    default:
      return slide_windows<Statistic::AboveSauvola>;
  }
}

}  // namespace

bool can_slide(const WindowTask& task) {
  const Size radius = task.rule.radius();
  return task.source.sample().bytes() == 1 && task.target.sample.bytes() == 1 &&
         std::max(radius.width, radius.height) <= kMostSlideRadius;
}

void measure_by_sliding(Workspace& workspace, const WindowTask& task) {
  const Size size = task.source.size();
  const Size radius = task.rule.radius();
  const int width = slide_width(workspace.tuning().slide_columns, radius.width);
  const dim3 blocks(ceil_div(size.width, width), ceil_div(size.height, kSlideRows));
  const Leased<Plane> levels = pack_luma(workspace, task.source);
  workspace.launch(sliding_kernel(task.rule.statistic()), {blocks, kSlideThreads, Start::Dependent},
                   task, levels.view);
}

}  // namespace cudafilters::cuda

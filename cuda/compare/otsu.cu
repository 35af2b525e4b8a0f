// The blocks count the levels, and the last of them to finish picks the threshold.
#include "cuda/compare/otsu.hpp"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include <algorithm>
#include <array>
#include <functional>

#include "core/compare/otsu.hpp"
#include "cuda/runtime/chunks.cuh"

namespace cudafilters::cuda {
namespace {

constexpr int kMostBins = 1 << 16;
constexpr int kSharedCells = 256 * kWarpSize;

/// Few and large, because each ends by adding all its bins to the same few cache lines.
constexpr int kThreads = 1024;
constexpr int kMostBlocks = 128;
constexpr int kChunksInFlight = 4;

/// Each level has `copies` cells in a row, which the lanes share out, so that few meet in a bank.
struct Bins {
  __device__ std::uint32_t* operator[](unsigned level) const {
    const unsigned bytes = level * (copies * unsigned{sizeof(*own)});
    return reinterpret_cast<std::uint32_t*>(reinterpret_cast<std::byte*>(own) + bytes);
  }

  std::uint32_t* own;
  unsigned copies;
};

/// `pixels` of the chunk lie within the picture.
template <class Sample>
__device__ void count_chunk(const Chunk<Sample>& levels, int pixels, Bins bins) {
  // Equal neighbours would queue for one cell.
  const std::uint32_t flat = Chunk<Sample>::all(levels.sample(0)).words[0];
  std::uint32_t changes = 0;
#pragma unroll
  for (const std::uint32_t word : levels.words) changes |= word ^ flat;
  if (changes == 0) {
    atomicAdd(bins[levels.sample(0)], min(pixels, kChunkPixels));
    return;
  }
  if (pixels >= kChunkPixels) {
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) {
      atomicAdd(bins[__float_as_uint(levels.tiny_level(i, {}))], 1);
    }
    return;
  }
#pragma unroll
  for (int i = 0; i < kChunkPixels; ++i) atomicAdd(bins[levels.sample(i)], i < pixels ? 1 : 0);
}

template <class Sample>
__device__ void count_levels(const Plane& source, Bins bins) {
  const unsigned per_row = ceil_div(source.width, kChunkPixels);
  const unsigned end = per_row * source.height;
  const unsigned threads = gridDim.x * kThreads;
  for (unsigned first = blockIdx.x * kThreads + threadIdx.x; first < end;
       first += kChunksInFlight * threads) {
    std::array<Chunk<Sample>, kChunksInFlight> chunks;
    std::array<int, kChunksInFlight> columns;
#pragma unroll
    for (int i = 0; i < kChunksInFlight; ++i) {
      const unsigned index = min(first + i * threads, end - 1);
      columns[i] = static_cast<int>(index % per_row) * kChunkPixels;
      chunks[i] = read_chunk<Sample>(source, columns[i], static_cast<int>(index / per_row));
    }
#pragma unroll
    for (int i = 0; i < kChunksInFlight; ++i) {
      if (first + i * threads < end) count_chunk(chunks[i], source.width - columns[i], bins);
    }
  }
}

/// The block that gets true sees what all have written.
__device__ bool finishes_last(std::uint32_t* finished) {
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  return __syncthreads_or(static_cast<int>(is_last)) != 0;
}

/// It clears the bins. Further threads of the block must have ended.
template <int Threads>
__device__ void pick_threshold(std::uint32_t* bins, int levels, int min_contrast,
                               std::uint32_t* threshold) {
  using Scan = cub::BlockScan<LevelTotals, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using Reduce = cub::BlockReduce<Split, Threads>;
  __shared__ typename Scan::TempStorage scan;
  __shared__ typename Reduce::TempStorage reduce;
  const int share = ceil_div(levels, Threads);
  const int begin = static_cast<int>(threadIdx.x) * share;
  const int end = min(begin + share, levels);
  LevelTotals below{};
  LevelTotals all{};
  Scan(scan).ExclusiveScan(LevelTotals::of(bins, begin, end), below, LevelTotals{}, std::plus(),
                           all);
  const Split best = Reduce(reduce).Reduce(
      best_split(Split::none(levels, min_contrast), bins, begin, end, below, all, min_contrast),
      [](Split a, Split b) { return a.or_better(b); });
  if (threadIdx.x == 0) *threshold = best.threshold + (best.is_faint ? kFaint : 0);
  for (int level = begin; level < end; ++level) bins[level] = 0;
}

template <class Sample, bool InShared>
__global__ void __launch_bounds__(kThreads)
    find_threshold(const __grid_constant__ Plane source, int min_contrast, std::uint32_t* counters,
                   std::uint32_t* threshold) {
  const unsigned levels = sizeof(Sample) == 1 ? 256 : source.sample.max_level() + 1;
  if constexpr (InShared) {
    __shared__ std::array<std::uint32_t, kSharedCells> cells;
    const unsigned copies = kSharedCells / levels;
    for (unsigned i = threadIdx.x; i < kSharedCells; i += kThreads) cells[i] = 0;
    __syncthreads();
    await_previous_kernel_alone();
    let_next_kernel_start();
    count_levels<Sample>(source, {&cells[threadIdx.x & (copies - 1)], copies});
    __syncthreads();
    for (unsigned level = threadIdx.x; level < levels; level += kThreads) {
      std::uint32_t count = 0;
      for (unsigned i = 0; i < copies; ++i) {
        count += cells[level * copies + ((level + i) & (copies - 1))];
      }
      if (count != 0) atomicAdd(&counters[level], count);
    }
  } else {
    await_previous_kernel_alone();
    let_next_kernel_start();
    count_levels<Sample>(source, {counters, 1});
  }
  constexpr int kPickers = sizeof(Sample) == 1 ? 256 : kThreads;
  if (finishes_last(&counters[kMostBins]) && threadIdx.x < kPickers) {
    pick_threshold<kPickers>(counters, static_cast<int>(levels), min_contrast, threshold);
  }
}

}  // namespace

void OtsuFinder::find(const Plane& levels, int min_contrast, std::uint32_t* threshold) {
  if (!counters_) counters_ = workspace_.zeros<std::uint32_t>(kMostBins + 1);
  auto kernel = find_threshold<std::uint8_t, true>;
  if (levels.sample.bytes() > 1) {
    kernel = levels.sample.max_level() < kSharedCells ? find_threshold<std::uint16_t, true>
                                                      : find_threshold<std::uint16_t, false>;
  }
  const int chunks = ceil_div(levels.width, kChunkPixels) * levels.height;
  const int blocks = std::min(ceil_div(chunks, kThreads), kMostBlocks);
  workspace_.launch(kernel, {dim3(blocks), kThreads, Start::Dependent}, levels, min_contrast,
                    counters_.get(), threshold);
}

}  // namespace cudafilters::cuda

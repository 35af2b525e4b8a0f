// A thread takes a chunk of sixteen pixels, so that a comparison costs what a copy costs.
#include <numeric>

#include "cuda/chunks.cuh"
#include "cuda/comparer.hpp"
#include "cuda/executor.cuh"

namespace cudafilters::cuda {
namespace {

/// Rows take turns among these, so that warps seldom queue for one.
constexpr int kCounters = 256;

struct AgainstLevel {
  int level;

  __device__ Chunk operator()(const Chunk& /*luma*/, int /*x*/, int /*y*/) const {
    Chunk levels;
#pragma unroll
    for (int& each : levels) each = level;
    return levels;
  }
};

struct AgainstImage {
  Luma image;

  __device__ Chunk operator()(const Chunk& /*luma*/, int x, int y) const {
    return read_chunk(image, x, y);
  }
};

struct AgainstBackground {
  Background background;
  Plane stored;

  __device__ Chunk operator()(const Chunk& luma, int x, int y) const {
    struct alignas(16) Cells : std::array<float, kChunkPixels> {};
    Cells& place = stored.row<Cells>(y)[x / kChunkPixels];
    Cells cells = background.restarts ? Cells{} : place;
    Chunk levels;
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) levels[i] = background.advance(cells[i], luma[i]);
    if (background.restarts || background.rate > 0) place = cells;
    return levels;
  }
};

template <class Reference>
struct CompareChunk {
  Luma source;
  Reference reference_for;
  DifferenceTest test;
  Plane mask;
  std::uint32_t* counters;

  __device__ void operator()(int cell, int y) const {
    const int x = cell * kChunkPixels;
    const Chunk luma = read_chunk(source, x, y);
    const Chunk reference = reference_for(luma, x, y);
    ChunkBytes bytes;
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) bytes.set(i, test(luma[i] - reference[i]) ? 255 : 0);
    write_chunk(mask, x, y, bytes);
    if (counters == nullptr) return;

    std::uint32_t count = 0;
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) count += x + i < mask.width ? bytes.sample(i) & 1 : 0;
    atomicAdd(&counters[y % kCounters], count);
  }
};

constexpr int kBlockRows = 8;
constexpr int kRowsPerThread = 8;
constexpr int kMostSharedBins = 1024;

/// Equal neighbours, which would queue for one bin, are counted together first.
__device__ void count_chunk(const Luma& source, int x, int y, std::uint32_t* bins) {
  const Chunk levels = read_chunk(source, x, y);
  std::uint32_t run = 0;
#pragma unroll
  for (int i = 0; i < kChunkPixels; ++i) {
    run += x + i < source.size().width ? 1 : 0;
    if (i + 1 < kChunkPixels && levels[i + 1] == levels[i]) continue;
    // Ten bits are stored in sixteen, and the other six may hold anything.
    atomicAdd(&bins[min(levels[i], source.sample().max_level())], run);
    run = 0;
  }
}

/// A block counts 512 by 64 pixels, in shared memory if the bins fit there.
template <bool InShared>
__global__ void __launch_bounds__(kWarpSize* kBlockRows)
    count_levels(const __grid_constant__ Luma source, std::uint32_t* histogram) {
  __shared__ std::array<std::uint32_t, kMostSharedBins> own;
  const auto thread = static_cast<int>(threadIdx.y * kWarpSize + threadIdx.x);
  const int shared_bins = InShared ? source.sample().max_level() + 1 : 0;
  for (int i = thread; i < shared_bins; i += kWarpSize * kBlockRows) own[i] = 0;
  __syncthreads();

  const auto x = static_cast<int>((blockIdx.x * kWarpSize + threadIdx.x) * kChunkPixels);
  const auto top = static_cast<int>((blockIdx.y * kBlockRows + threadIdx.y) * kRowsPerThread);
  const int bottom = x < source.size().width ? min(top + kRowsPerThread, source.size().height) : 0;
  for (int y = top; y < bottom; ++y) count_chunk(source, x, y, InShared ? own.data() : histogram);
  __syncthreads();

  for (int i = thread; i < shared_bins; i += kWarpSize * kBlockRows) {
    if (own[i] != 0) atomicAdd(&histogram[i], own[i]);
  }
}

}  // namespace

std::span<const std::uint32_t> Comparer::histogram(const Luma& source) {
  const int bins = source.sample().max_level() + 1;
  const auto kernel = bins <= kMostSharedBins ? count_levels<true> : count_levels<false>;
  const dim3 blocks(ceil_div(source.size().width, kWarpSize * kChunkPixels),
                    ceil_div(source.size().height, kBlockRows * kRowsPerThread));
  std::uint32_t* const counters = clear_counters(bins);
  kernel<<<blocks, dim3(kWarpSize, kBlockRows), 0, stream_>>>(source, counters);
  check(cudaGetLastError(), "launch a kernel");
  return read_counters(bins);
}

std::uint32_t Comparer::compare(const Luma& source, const Comparison& comparison,
                                const Plane& stored, const Plane& mask) {
  std::uint32_t* const counters = comparison.counts ? clear_counters(kCounters) : nullptr;
  const auto run = [&]<class Reference>(const Reference& reference) {
    Executor(stream_).for_each(
        {ceil_div(mask.width, kChunkPixels), mask.height},
        CompareChunk<Reference>{source, reference, comparison.test, mask, counters});
  };
  if (comparison.background) {
    run(AgainstBackground{*comparison.background, stored});
  } else if (comparison.image) {
    run(AgainstImage{*comparison.image});
  } else {
    run(AgainstLevel{comparison.level});
  }
  if (!comparison.counts) return 0;
  const std::span<const std::uint32_t> counts = read_counters(kCounters);
  return std::reduce(counts.begin(), counts.end());
}

std::uint32_t* Comparer::clear_counters(std::size_t count) {
  std::uint32_t* const counters = counters_.reserve(count);
  check(cudaMemsetAsync(counters, 0, count * sizeof(std::uint32_t), stream_), "count pixels");
  return counters;
}

std::span<const std::uint32_t> Comparer::read_counters(std::size_t count) {
  return host_counters_.download({counters_.reserve(count), count}, stream_);
}

}  // namespace cudafilters::cuda

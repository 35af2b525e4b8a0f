// Sixteen neighbouring pixels for one thread, in wide accesses where the plane allows them.
#pragma once

#include <array>
#include <cstdint>

#include "core/luma.hpp"
#include "cuda/words.cuh"

namespace cudafilters::cuda {

inline constexpr int kChunkPixels = 16;

using Chunk = std::array<int, kChunkPixels>;

__device__ inline bool allows_wide_access(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % 16 == 0;
}

template <class Reader>
__device__ bool read_wide(const Reader& /*scattered*/, int /*x*/, int /*y*/, Chunk& /*levels*/) {
  return false;
}

template <class Sample>
__device__ bool read_wide(const GrayLuma<Sample>& luma, int x, int y, Chunk& levels) {
  const Sample* first = luma.gray.template row<Sample>(y) + x;
  if (!allows_wide_access(first)) return false;
  Words<Sample, kChunkPixels> stored;
  stored.load_wide(first);
#pragma unroll
  for (int i = 0; i < kChunkPixels; ++i) levels[i] = stored.sample(i) >> luma.shift;
  return true;
}

/// Beyond the row's end, its last pixel repeats.
__device__ inline Chunk read_chunk(const Luma& source, int x, int y) {
  Chunk levels;
  const int last = source.size().width - 1;
  source.visit([&](auto luma_at) {
    if (x + kChunkPixels - 1 <= last && read_wide(luma_at, x, y, levels)) return;
#pragma unroll
    for (int i = 0; i < kChunkPixels; ++i) levels[i] = luma_at(min(x + i, last), y);
  });
  return levels;
}

using ChunkBytes = Words<std::uint8_t, kChunkPixels>;

/// Leaves out what lies beyond the row's end.
__device__ inline void write_chunk(const Plane& target, int x, int y, const ChunkBytes& bytes) {
  std::uint8_t* const first = target.row<std::uint8_t>(y) + x;
  if (x + kChunkPixels <= target.width && allows_wide_access(first)) {
    bytes.store_wide(first);
    return;
  }
#pragma unroll
  for (int i = 0; i < kChunkPixels; ++i) {
    if (x + i < target.width) first[i] = bytes.sample(i);
  }
}

}  // namespace cudafilters::cuda

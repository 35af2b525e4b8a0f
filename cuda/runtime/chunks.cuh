// Sixteen neighbouring pixels for one thread, in wide accesses.
#pragma once

#include <cstdint>

#include "cuda/runtime/luma_packer.hpp"
#include "cuda/runtime/words.cuh"

namespace cudafilters::cuda {

template <class Sample>
using Chunk = Words<Sample, kChunkPixels>;

template <class Sample>
__device__ Chunk<Sample> read_chunk(const Plane& packed, int x, int y) {
  Chunk<Sample> chunk;
  chunk.load_wide(packed.row<Sample>(y) + x);
  return chunk;
}

/// Takes any plane of bytes, and leaves out what lies beyond the row's end.
__device__ inline void write_chunk(const Plane& target, int x, int y,
                                   const Chunk<std::uint8_t>& bytes) {
  std::uint8_t* const first = target.row<std::uint8_t>(y) + x;
  if (x + kChunkPixels <= target.width && target.aligned_to(kChunkPixels)) {
    bytes.store_wide(first);
    return;
  }
#pragma unroll
  for (int i = 0; i < kChunkPixels; ++i) {
    if (x + i < target.width) first[i] = bytes.sample(i);
  }
}

}  // namespace cudafilters::cuda

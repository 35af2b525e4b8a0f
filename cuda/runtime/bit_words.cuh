// From 32 neighbouring levels to a bit for each, several pixels to an instruction.
#pragma once

#include <cstdint>

#include "cuda/runtime/chunks.cuh"

namespace cudafilters::cuda {

inline constexpr std::uint32_t kAllLanes = ~std::uint32_t{0};

template <class Sample>
using WordLevels = Words<Sample, 32>;

/// Zeros outside the plane.
template <class Sample>
__device__ WordLevels<Sample> read_word(const Plane& packed, int x, int y) {
  WordLevels<Sample> levels;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int left = x + half * kChunkPixels;
    Chunk<Sample> chunk{};
    if (left < packed.width && y >= 0 && y < packed.height) {
      chunk = read_chunk<Sample>(packed, left, y);
    }
#pragma unroll
    for (int i = 0; i < chunk.kSize; ++i) levels.words[half * chunk.kSize + i] = chunk.words[i];
  }
  return levels;
}

/// Gathers the top bit of each sample of `flags(i)`, for all registers i of a word.
template <class Sample, class Flags>
__device__ std::uint32_t bits_of(Flags flags) {
  constexpr std::uint32_t kTops = sizeof(Sample) == 1 ? 0x80808080 : 0x80008000;
  constexpr std::uint32_t kSideBySide = sizeof(Sample) == 1 ? 0x00204081 : 0x00008001;
  std::uint32_t bits = 0;
#pragma unroll
  for (int i = WordLevels<Sample>::kSize - 1; i >= 0; --i) {
    bits = __funnelshift_l((flags(i) & kTops) * kSideBySide, bits, WordLevels<Sample>::kPerWord);
  }
  return bits;
}

/// The top bit of each sample that is not 0.
template <class Sample>
__device__ std::uint32_t flag_nonzero(std::uint32_t samples) {
  constexpr std::uint32_t kBelowTops = sizeof(Sample) == 1 ? 0x7F7F7F7F : 0x7FFF7FFF;
  return ((samples & kBelowTops) + kBelowTops) | samples;
}

/// Bits 4 `index` to 4 `index` + 3, as bytes of 0 and 1.
__device__ inline std::uint32_t bytes_of(std::uint32_t bits, int index) {
  return (bits >> 4 * index & 0xF) * 0x00204081 & 0x01010101;
}

/// A word with its first `count` bits set. That may be negative, or above 32.
__device__ inline std::uint32_t first_bits(int count) {
  return __funnelshift_lc(kAllLanes, 0, max(count, 0));
}

}  // namespace cudafilters::cuda

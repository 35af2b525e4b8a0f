#pragma once

#include <array>

#include "core/tensor/tile.hpp"
#include "cuda/runtime/words.cuh"

namespace cudafilters::cuda {

/// The team of a `TensorTile`.
template <int Threads>
struct ThreadBlock {
  static constexpr int kThreads = Threads;
  static constexpr int kRunSamples = 8;
  static constexpr int kTapsAtOnce = 4;
  static constexpr int kStoredTaps = 32;
  static constexpr int kRowsPerCell = kTensorTileWidth * kTensorTileHeight / kThreads;
  static constexpr bool kNeedsAlignment = true;
  static constexpr bool kInterleavesRows = false;

  // A level is read as the bits of a subnormal float, which needs no conversion.
  static constexpr float kVerticalGain = 0x1p100F;
  static constexpr float kHorizontalGain = 0x1p49F;
  __device__ static float value_of(int level) { return __int_as_float(level); }

  __device__ static unsigned index() { return threadIdx.x % kThreads; }
  __device__ static void sync() { __syncthreads(); }

  template <class Sample>
  __device__ static void add_run(const Sample* from, int shift, float weight,
                                 std::array<float, kRunSamples>& sums) {
    Words<Sample, kRunSamples> run;
    run.load_wide(from);
#pragma unroll
    for (int i = 0; i < kRunSamples; ++i) {
      sums[i] = fmaf(run.tiny_level(i, {.shift = shift}), weight, sums[i]);
    }
  }
};

}  // namespace cudafilters::cuda

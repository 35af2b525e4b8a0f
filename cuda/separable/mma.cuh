// The tensor cores' 16 x 16 by 16 x 8 product of halves, with float sums.
//
// Lane 4 g + t holds four of the inner terms of data column g, and sums 2 t and 2 t + 1 of the
// outputs g and g + 8.
#pragma once

#include <cuda_fp16.h>

#include <array>
#include <cstdint>

#include "cuda/runtime/executor.cuh"

namespace cudafilters::cuda {

/// The thread's place.
struct Lane {
  int warp = static_cast<int>(threadIdx.x / kWarpSize);
  int index = static_cast<int>(threadIdx.x % kWarpSize);
  int g = index / 4;
  int t = index % 4;
};

using Sums = std::array<float, 4>;

__device__ inline void multiply_add(Sums& sums, uint4 weights, uint2 data) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(data.x), "r"(data.y));
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, "
      "{%0,%1,%2,%3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(data.x), "r"(data.y));
#endif
}

/// Four values as halves, and what rounding took off them.
struct SplitData {
  uint2 rounded;
  uint2 residue;
};

__device__ inline SplitData split_into_halves(float a, float b, float c, float d) {
  const auto bits = [](__half2 pair) { return *reinterpret_cast<const std::uint32_t*>(&pair); };
  const __half2 front = __floats2half2_rn(a, b);
  const __half2 back = __floats2half2_rn(c, d);
  return {{bits(front), bits(back)},
          {bits(__floats2half2_rn(a - __low2float(front), b - __high2float(front))),
           bits(__floats2half2_rn(c - __low2float(back), d - __high2float(back)))}};
}

}  // namespace cudafilters::cuda

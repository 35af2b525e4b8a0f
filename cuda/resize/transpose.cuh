// A transpose through tiles in shared memory, so that warps read and write along rows.
#pragma once

#include <array>

#include "core/resize/steps.hpp"

namespace cudafilters::cuda {

inline constexpr int kTransposeSide = 32;
inline constexpr int kTransposeWarps = 4;

/// The columns of `source` are rows in memory.
template <class Pixel>
__global__ void __launch_bounds__(kTransposeSide* kTransposeWarps)
    transpose_tiles(RotatedView source, Plane target) {
  // One more pixel in each line spreads a column over the banks.
  __shared__ std::array<std::array<Pixel, kTransposeSide + 1>, kTransposeSide> tile;
  const auto left = static_cast<int>(blockIdx.x * kTransposeSide);
  const auto top = static_cast<int>(blockIdx.y * kTransposeSide);
  const auto lane = static_cast<int>(threadIdx.x);
  const auto warp = static_cast<int>(threadIdx.y);

  constexpr int kLines = kTransposeSide / kTransposeWarps;
  std::array<Pixel, kLines> pixels;
#pragma unroll
  for (int i = 0; i < kLines; ++i) {
    pixels[i] = *reinterpret_cast<const Pixel*>(source.at(
        min(left + warp * kLines + i, target.width - 1), min(top + lane, target.height - 1)));
  }
#pragma unroll
  for (int i = 0; i < kLines; ++i) tile[warp * kLines + i][lane] = pixels[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kLines; ++i) {
    const int row = warp * kLines + i;
    if (left + lane < target.width && top + row < target.height) {
      target.row<Pixel>(top + row)[left + lane] = tile[lane][row];
    }
  }
}

}  // namespace cudafilters::cuda

#pragma once

#include <span>

#include "core/image.hpp"
#include "cuda/patch_lanes.cuh"
#include "cuda/runtime.hpp"
#include "cuda/transpose.cuh"

namespace cudafilters::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr int kStepRows = 4;

/// A warp is 32 neighbours in one row, starting at a multiple of 32.
template <class Step>
__global__ void __launch_bounds__(kWarpSize* kStepRows)
    run_step(Size size, const __grid_constant__ Step step) {
  const auto x = static_cast<int>(blockIdx.x * kWarpSize + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * kStepRows + threadIdx.y);
  if (x < size.width && y < size.height) step(x, y);
}

/// Runs per-pixel steps on a stream, a thread for each cell.
class Executor {
 public:
  template <class T>
  using Buffer = Scratch<T>;
  template <class T>
  using HostBuffer = Scratch<T, Side::Host>;

  explicit Executor(cudaStream_t stream) : stream_(stream) {}

  template <class Step>
  void for_each(Size size, const Step& step) const {
    if (size.area() == 0) return;
    const dim3 blocks(ceil_div(size.width, kWarpSize), ceil_div(size.height, kStepRows));
    run_step<<<blocks, dim3(kWarpSize, kStepRows), 0, stream_>>>(size, step);
    check(cudaGetLastError(), "launch a kernel");
  }

  template <class Step>
  void for_each_patch(Size size, const Step& step) const {
    for_each({size.width * kPatchSide, size.height}, OnLanes<Step>{step});
  }

  template <class Pixel>
  void transpose(const TurnedView& source, const Plane& target) const {
    const dim3 tiles(ceil_div(target.width, kTransposeSide),
                     ceil_div(target.height, kTransposeSide));
    transpose_tiles<Pixel>
        <<<tiles, dim3(kTransposeSide, kTransposeWarps), 0, stream_>>>(source, target);
    check(cudaGetLastError(), "launch a kernel");
  }

  void copy(const Picture& source, const Picture& target) const {
    for (int i = 0; i < source.plane_count(); ++i) {
      const Plane& from = source.planes[i];
      const Plane& to = target.planes[i];
      if (from.height == 0) continue;
      check(cudaMemcpy2DAsync(to.data, to.stride, from.data, from.stride, from.row_bytes(),
                              from.height, cudaMemcpyDeviceToDevice, stream_),
            "copy a frame");
    }
  }

  template <class T>
  std::span<const T> share(std::span<const T> values, Buffer<T>& buffer) const {
    return {buffer.upload(values, stream_), values.size()};
  }

  template <class T>
  std::span<const T> fetch(const T* values, std::size_t count, HostBuffer<T>& buffer) const {
    return buffer.download({values, count}, stream_);
  }

 private:
  cudaStream_t stream_;
};

}  // namespace cudafilters::cuda

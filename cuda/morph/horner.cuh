// Dilation by Horner's rule (see `Widenings`). A warp keeps a stretch of one row in registers, and
// widens it by shuffles, so it needs no shared memory and no barrier.
//
// A row beyond the frame is taken as the nearest within, which the element covers too.
#pragma once

#include <array>

#include "core/morph/morphology.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

/// How warps share a row. They overlap by what widening spoils at their ends.
struct Stretches {
  Stretches(int width, int lane_pixels, int radius) : spoilt(ceil_div(radius, lane_pixels)) {
    const int lanes = ceil_div(width, lane_pixels);
    count = lanes <= kWarpSize ? 1 : ceil_div(lanes - 2 * spoilt, advance());
  }

  [[nodiscard]] CF_PORTABLE int advance() const { return kWarpSize - 2 * spoilt; }
  [[nodiscard]] int lanes() const { return (count - 1) * advance() + kWarpSize; }

  /// The place in its row of a lane of the caller's warp, counted in lanes.
  [[nodiscard]] __device__ int column(int lane) const {
    return static_cast<int>(blockIdx.x) * advance() + lane;
  }

  /// Whether that lane ends up with a result.
  [[nodiscard]] __device__ bool is_sound(int lane) const {
    return (blockIdx.x == 0 || lane >= spoilt) &&
           (blockIdx.x + 1 == gridDim.x || lane < kWarpSize - spoilt);
  }

  int spoilt;  ///< Lanes at each end, unless that is the frame's.
  int count = 0;
};

template <class Task>
struct HornerTask {
  Task planes;
  Stretches stretches;
  int height;
  int radius;
  Widenings widenings;
};

/// `Run` is what a lane holds, and says how it is read, widened and written.
template <class Run>
__global__ void __launch_bounds__(kWarpSize* Run::kMostRows)
    dilate_rows(const __grid_constant__ HornerTask<typename Run::Planes> task) {
  constexpr int kAhead = Run::kRowsAhead;
  const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  Run run(task.planes, task.stretches);
  await_previous_kernel();
  if (y >= task.height) return;
  for (int first = 0; first <= task.radius; first += kAhead) {
    std::array<std::array<typename Run::Loaded, 2>, kAhead> rows;
#pragma unroll
    for (int i = 0; i < kAhead; ++i) {
      // To take the last rows again changes nothing.
      const int distance = min(first + i, task.radius);
      rows[i] = {run.load(max(y - distance, 0)), run.load(min(y + distance, task.height - 1))};
    }
#pragma unroll
    for (int i = 0; i < kAhead; ++i) {
      run.take(rows[i][0], rows[i][1]);
      run.widen(task.widenings[first + i]);
    }
  }
  run.store(y);
}

template <class Run>
void dilate_by_horner(Workspace& workspace, const typename Run::Planes& planes, Size size,
                      StructuringElement element) {
  static_assert(std::tuple_size_v<Widenings> % Run::kRowsAhead == 0);
  const Stretches stretches(size.width, Run::kPixels, element.radius);
  // The rows of a block read nearly the same rows, so it is as tall as leaves no processor idle.
  const int rows = std::min(ceil_div(size.height * stretches.count, workspace.multiprocessors()),
                            Run::kMostRows);
  workspace.launch(
      dilate_rows<Run>,
      {dim3(stretches.count, ceil_div(size.height, rows)), dim3(kWarpSize, rows), Start::Dependent},
      HornerTask<typename Run::Planes>{planes, stretches, size.height, element.radius,
                                       widenings_of(element)});
}

}  // namespace cudafilters::cuda

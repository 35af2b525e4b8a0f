// Dilation by Horner's rule (see `Widenings`). A warp keeps a stretch of one row in registers, and
// widens it by shuffles, so it needs no shared memory and no barrier.
//
// A row beyond the frame is taken as the nearest within, which the element covers too.
#pragma once

#include <array>

#include "core/morph/morphology.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

inline constexpr int kLargeRadius = 32;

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

/// `Run` reads, widens and writes what a lane holds. A warp makes `Rows` rows, which share their
/// loads.
template <class Run, int Rows>
__global__ void __launch_bounds__(kWarpSize* Run::kMostWarps)
    dilate_rows(const __grid_constant__ HornerTask<typename Run::Planes> task) {
  constexpr int kAhead = Run::kDistancesAhead;
  const auto top = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y) * Rows;
  const Run run(task.planes, task.stretches);
  const auto load = [&](int y) { return run.load(clamp(y, 0, task.height - 1)); };
  std::array<typename Run::Taken, Rows> taken{};
  await_previous_kernel();
  for (int first = 0; first <= task.radius; first += kAhead) {
    std::array<typename Run::Loaded, kAhead + Rows - 1> above;
    std::array<typename Run::Loaded, kAhead + Rows - 1> below;
#pragma unroll
    for (int i = 0; i < kAhead + Rows - 1; ++i) {
      above[i] = load(top + Rows - 1 - first - i);
      below[i] = load(top + first + i);
    }
#pragma unroll
    for (int i = 0; i < kAhead; ++i) {
      if (first + i > task.radius) break;
#pragma unroll
      for (int row = 0; row < Rows; ++row)
        run.take(taken[row], above[i + Rows - 1 - row], below[i + row]);
      widen_in_steps(task.widenings[first + i], Run::kLongestStep, [&](int step) {
#pragma unroll
        for (int row = 0; row < Rows; ++row) run.widen(taken[row], step);
      });
    }
  }
#pragma unroll
  for (int row = 0; row < Rows; ++row) {
    if (top + row < task.height) run.store(taken[row], top + row);
  }
}

template <class Run, int Rows = 1>
void dilate_by_horner(Workspace& workspace, const typename Run::Planes& planes, Size size,
                      StructuringElement element) {
  const Stretches stretches(size.width, Run::kPixels, element.radius);
  // The warps of a block read nearly the same rows, so it is as tall as leaves no processor idle.
  const int all_warps = ceil_div(size.height, Rows);
  const int warps =
      std::min(ceil_div(all_warps * stretches.count, workspace.multiprocessors()), Run::kMostWarps);
  // Blocks that start early crowd onto the first free processors, which long ones cannot afford.
  const Start start = element.radius < kLargeRadius ? Start::Dependent : Start::AfterPrevious;
  workspace.launch(
      dilate_rows<Run, Rows>,
      {dim3(stretches.count, ceil_div(all_warps, warps)), dim3(kWarpSize, warps), start},
      HornerTask<typename Run::Planes>{planes, stretches, size.height, element.radius,
                                       widenings_of(element)});
}

}  // namespace cudafilters::cuda

// Dilation by Horner's rule (see `Widenings`). A warp keeps a stretch of one row in registers, and
// widens it by shuffles.
//
// A row beyond the frame is taken as the nearest within, which the element covers too.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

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

template <class Task, int Rows>
struct HornerTask {
  /// So that each warp of a team has about the same work.
  void share_out(int radius, int longest_step) {
    std::array<int, kMaxMorphRadius + 2> work_before{};
    for (int distance = 0; distance <= radius; ++distance) {
      int& work = work_before[distance + 1] = work_before[distance] + 1;
      widen_in_steps(widenings[distance], longest_step, [&](int /*step*/) { ++work; });
    }
    const std::span sums = std::span(work_before).first(radius + 2);
    for (int member = 0; member < Rows; ++member) {
      const auto end =
          std::ranges::lower_bound(sums, sums.back() * (member + 1) / Rows) - sums.begin();
      first_distances[member + 1] = static_cast<int>(end);
      later_widenings[member] = std::accumulate(widenings.begin() + end, widenings.end(), 0);
    }
  }

  Task planes;
  Stretches stretches;
  int height;
  Widenings widenings;

  // For each warp of a team: where its distances begin, and the widening that all later ones make.
  std::array<int, Rows + 1> first_distances;
  std::array<int, Rows> later_widenings;
};

/// `Run` reads, widens and writes what a lane holds. A team of `Rows` warps makes as many rows.
/// Each takes a share of the distances for all of them, so that a load serves several rows.
template <class Run, int Rows>
__global__ void __launch_bounds__(kWarpSize* Run::kMostWarps)
    dilate_rows(const __grid_constant__ HornerTask<typename Run::Planes, Rows> task) {
  constexpr int kAhead = Run::kDistancesAhead;
  using Taken = std::array<typename Run::Taken, Rows>;
  const int member = Rows > 1 ? static_cast<int>(threadIdx.z) : 0;
  const auto top = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y) * Rows;
  const Run run(task.planes, task.stretches);
  const auto load = [&](int y) { return run.load(clamp(y, 0, task.height - 1)); };
  Taken taken{};
  const auto widen = [&](int pixels) {
    widen_in_steps(pixels, Run::kLongestStep, [&](int step) {
#pragma unroll
      for (int row = 0; row < Rows; ++row) run.widen(taken[row], step);
    });
  };
  const int end = task.first_distances[member + 1];
  await_previous_kernel();
  for (int first = task.first_distances[member]; first < end; first += kAhead) {
    std::array<typename Run::Loaded, kAhead + Rows - 1> above;
    std::array<typename Run::Loaded, kAhead + Rows - 1> below;
#pragma unroll
    for (int i = 0; i < kAhead + Rows - 1; ++i) {
      above[i] = load(top + Rows - 1 - first - i);
      below[i] = load(top + first + i);
    }
#pragma unroll
    for (int i = 0; i < kAhead; ++i) {
      if (first + i >= end) break;
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        run.take(taken[row], above[i + Rows - 1 - row], below[i + row]);
      }
      widen(task.widenings[first + i]);
    }
  }
  if constexpr (Rows > 1) {
    __shared__ std::array<std::array<std::array<Taken, kWarpSize>, Rows>, Run::kMostWarps / Rows>
        shares;
    widen(task.later_widenings[member]);
    auto& team = shares[threadIdx.y];
    team[member][threadIdx.x] = taken;
    __syncthreads();
    taken[0] = {};
#pragma unroll
    for (const auto& share : team) run.take(taken[0], share[threadIdx.x][member], {});
  }
  if (top + member < task.height) run.store(taken[0], top + member);
}

template <class Run, int Rows = 1>
void dilate_by_horner(Workspace& workspace, const typename Run::Planes& planes, Size size,
                      StructuringElement element) {
  HornerTask<typename Run::Planes, Rows> task{
      planes, {size.width, Run::kPixels, element.radius}, size.height, widenings_of(element), {},
      {}};
  task.share_out(element.radius, Run::kLongestStep);
  // The teams of a block read nearly the same rows, so it is as tall as leaves no processor idle.
  const int all_teams = ceil_div(size.height, Rows);
  const int teams =
      std::min(ceil_div(all_teams * task.stretches.count, workspace.multiprocessors()),
               Run::kMostWarps / Rows);
  // Blocks that start early crowd onto the first free processors, which long ones cannot afford.
  const Start start = element.radius < kLargeRadius ? Start::Dependent : Start::AfterPrevious;
  workspace.launch(
      dilate_rows<Run, Rows>,
      {dim3(task.stretches.count, ceil_div(all_teams, teams)), dim3(kWarpSize, teams, Rows), start},
      task);
}

}  // namespace cudafilters::cuda

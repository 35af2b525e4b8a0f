// From the device's tables to the host's, whose sizes only the device knows so far.
#pragma once

#include <cstddef>

#include "cuda/label/forest.hpp"
#include "cuda/runtime/launch.hpp"

namespace cudafilters::cuda {

inline constexpr int kReportThreads = 256;
inline constexpr int kReportBlocks = 32;

template <class Sums>
__device__ void report(const PlacedTask& task, const Sums* on_device, Sums* on_host) {
  static_assert(sizeof(Sums) % sizeof(uint4) == 0);
  const auto* source = reinterpret_cast<const uint4*>(on_device + task.first_sum);
  auto* target = reinterpret_cast<uint4*>(on_host + task.first_sum);
  const std::size_t words = task.found.count * (sizeof(Sums) / sizeof(uint4));
  for (std::size_t i = blockIdx.x * kReportThreads + threadIdx.x; i < words;
       i += std::size_t{kReportBlocks} * kReportThreads) {
    target[i] = source[i];
  }
}

/// A row of blocks takes a task. `counts` and `reported` are pinned, and the latter lie as the
/// device's do.
static __global__ void __launch_bounds__(kReportThreads)
    report_regions(const __grid_constant__ Forest forest, RegionCount* counts, SumTables reported) {
  await_previous_kernel();
  const PlacedTask& task = forest.tasks[blockIdx.y];
  if (blockIdx.x == 0 && threadIdx.x == 0) counts[blockIdx.y] = task.found;
  if (!task.has_room()) return;
  report(task, forest.measured.sums, reported.sums);
  if (forest.measured.shapes != nullptr) report(task, forest.measured.shapes, reported.shapes);
}

}  // namespace cudafilters::cuda

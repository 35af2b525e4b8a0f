#pragma once

#include <algorithm>
#include <span>

#include "core/exec/executor.hpp"
#include "cuda/runtime/copy.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

inline constexpr int kStepRows = 4;

/// Starting a block takes longer than a light step does, so beyond this many they take turns.
inline constexpr int kMostStepBlocks = 8192;

/// Without this bound, ptxas saves registers by making each read wait for the one before.
template <class Step>
inline constexpr int kResidentStepBlocks = requires { Step::kReadsAtOnce; } ? 5 : 0;

/// And without this one, it keeps so much of a long step's set-up that too few warps are left.
template <class Step>
  requires Step::kIsLong
inline constexpr int kResidentStepBlocks<Step> = kTuning.resident_long_steps;

/// A warp is 32 neighbours in one row, starting at a multiple of 32.
template <class Step>
__global__ void __launch_bounds__(kWarpSize* kStepRows, kResidentStepBlocks<Step>)
    run_step(Size size, const __grid_constant__ Step step) {
  const auto x = static_cast<int>(blockIdx.x * kWarpSize + threadIdx.x);
  const auto top = static_cast<int>(blockIdx.y * kStepRows + threadIdx.y);
  const int rows_per_turn = static_cast<int>(gridDim.y) * kStepRows;
  if constexpr (requires { step.look_up(x, top); }) {
    // These reads wait for each other, and can do so while the kernel before still runs.
    auto found = step.look_up(min(x, size.width - 1), min(top, size.height - 1));
    await_previous_kernel();
    if (x >= size.width) return;
#pragma unroll 1
    for (int y = top; y < size.height; y += rows_per_turn) {
      if (y != top) found = step.look_up(x, y);
      step(x, y, found);
    }
  } else {
    // The cache stays right whatever the kernel before still writes.
    if constexpr (requires { step.prefetch(x, top); }) step.prefetch(x, top);
    await_previous_kernel();
    if (x >= size.width) return;
#pragma unroll 1
    for (int y = top; y < size.height; y += rows_per_turn) step(x, y);
  }
}

/// Runs per-pixel steps on a stream, with no order among the cells.
class Executor {
 public:
  /// The neighbours that a cell should take. More would leave too few threads.
  static constexpr int kRunSamples = 2;
  static constexpr int kRunPixels = 4;

  /// A cell that sums many samples is as slow as its waits for memory.
  static constexpr int kReadsAtOnce = 16;

  explicit Executor(Workspace& workspace) : workspace_(workspace) {}

  [[nodiscard]] BlockPool& memory() const { return workspace_.memory(); }

  /// `run_step` awaits the kernel before it, so every step may be a dependent launch.
  template <class Step>
  void for_each(Size size, const Step& step, Start start = Start::Dependent) const {
    if (size.area() == 0) return;
    const int columns = ceil_div(size.width, kWarpSize);
    const int rows = ceil_div(size.height, kStepRows);
    const dim3 blocks(columns, ceil_div(rows, ceil_div(columns * rows, kMostStepBlocks)));
    workspace_.launch(run_step<Step>, {blocks, dim3(kWarpSize, kStepRows), start}, size, step);
  }

  void copy(const Picture& source, const Picture& target) const {
    copy_picture(workspace_, source, target, Start::AfterPrevious);
  }

  /// The step's late start keeps the copy, too, behind all earlier work.
  template <class Step>
  void for_each_and_copy(Size size, const Step& step, const Picture& source,
                         const Picture& target) const {
    for_each(size, step, Start::AfterPrevious);
    copy_picture(workspace_, source, target,
                 size.area() > 0 ? Start::Dependent : Start::AfterPrevious);
  }

  template <class T>
  [[nodiscard]] Lease<const T> share(std::span<const T> values) const {
    return workspace_.upload(values);
  }

  template <class T, class Read>
  auto fetch(std::span<const T> values, const Read& read) const {
    return workspace_.fetch(values, read);
  }

 protected:
  [[nodiscard]] Workspace& workspace() const { return workspace_; }

 private:
  Workspace& workspace_;
};

}  // namespace cudafilters::cuda

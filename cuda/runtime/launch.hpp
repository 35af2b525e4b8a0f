#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace cudafilters::cuda {

inline constexpr int kWarpSize = 32;

enum class Start : std::uint8_t {
  AfterPrevious,

  /// Programmatic dependent launch: during the last wave of the kernel before it, on GPUs that can.
  /// That hides the gap between the two. The kernel must call `await_previous_kernel`.
  Dependent,

  /// After the kernel before, with all its blocks at once, so that they can wait for each other.
  Cooperative,
};

struct Launch {
  dim3 blocks;
  dim3 threads;
  Start start = Start::AfterPrevious;
  std::size_t shared_bytes = 0;
};

/// Fails if this build has no code for the current context's GPU. Otherwise `architecture` is what
/// that code was built for, such as 90; the GPU may be newer.
cudaError_t probe_kernels(int& architecture);

#ifdef __CUDACC__
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Comes before a kernel touches anything that an earlier one may still use, and before it ends.
__device__ inline void await_previous_kernel_alone() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// The same, while the next one starts.
__device__ inline void await_previous_kernel() {
  let_next_kernel_start();
  await_previous_kernel_alone();
}
#endif

}  // namespace cudafilters::cuda

#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

#include "cuda/runtime/scratch.hpp"

namespace cudafilters::cuda {

inline constexpr int kWarpSize = 32;

enum class Start : std::uint8_t {
  AfterPrevious,

  /// Programmatic dependent launch: during the last wave of the kernel before it, on GPUs that can.
  /// That hides the gap between the kernels of one operation. The kernel must call
  /// `await_previous_kernel`.
  Dependent,
};

struct Launch {
  dim3 blocks;
  dim3 threads;
  Start start = Start::AfterPrevious;
  std::size_t shared_bytes = 0;
};

/// Whether this build has code for the current context's GPU.
cudaError_t probe_kernels();

/// Queues kernels on a stream of the current context.
class Launcher {
 public:
  explicit Launcher(cudaStream_t stream);

  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  /// That the kernels were built for, such as 90. The GPU may be newer.
  [[nodiscard]] int architecture() const { return architecture_; }

  template <class... Parameters, class... Arguments>
  void operator()(void (*kernel)(Parameters...), const Launch& launch,
                  const Arguments&... arguments) const {
    cudaLaunchAttribute dependent_launch{};
    dependent_launch.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    dependent_launch.val.programmaticStreamSerializationAllowed = 1;
    // Code built for an older architecture does not wait for its predecessor.
    const bool is_dependent = launch.start == Start::Dependent && architecture_ >= 90;
    const cudaLaunchConfig_t config{.gridDim = launch.blocks,
                                    .blockDim = launch.threads,
                                    .dynamicSmemBytes = launch.shared_bytes,
                                    .stream = stream_,
                                    .attrs = &dependent_launch,
                                    .numAttrs = is_dependent ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
  }

 private:
  cudaStream_t stream_;
  int architecture_ = 0;
};

#ifdef __CUDACC__
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Comes before a kernel touches anything that an earlier one may still use, and before it ends. It
/// also lets the next start.
__device__ inline void await_previous_kernel() {
  let_next_kernel_start();
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}
#endif

}  // namespace cudafilters::cuda

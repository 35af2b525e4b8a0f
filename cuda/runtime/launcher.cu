#include "cuda/runtime/launcher.hpp"

namespace cudafilters::cuda {
namespace {

/// Stands for all kernels, which are built for the same architectures.
__global__ void any_kernel() {}

}  // namespace

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, any_kernel);
  static_cast<void>(cudaGetLastError());
  return status;
}

Launcher::Launcher(cudaStream_t stream) : stream_(stream) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, any_kernel), "set up a kernel");
  architecture_ = attributes.ptxVersion;
}

}  // namespace cudafilters::cuda

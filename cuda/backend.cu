#include "core/backend_over.hpp"
#include "cuda/backend.hpp"
#include "cuda/comparer.hpp"
#include "cuda/executor.cuh"
#include "cuda/integral/integrator.hpp"
#include "cuda/label/labeller.hpp"
#include "cuda/separable/separable.hpp"

namespace cudafilters::cuda {

std::unique_ptr<Backend> create_backend(cudaStream_t stream) {
  return std::make_unique<BackendOver<Executor, Separable, Comparer, Integrator, Labeller>>(stream);
}

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, run_step<FillBeside>);
  static_cast<void>(cudaGetLastError());
  return status;
}

}  // namespace cudafilters::cuda

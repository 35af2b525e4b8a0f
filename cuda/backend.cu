#include "core/backend_over.hpp"
#include "cuda/backend.hpp"
#include "cuda/comparer.hpp"
#include "cuda/dct/transformer.hpp"
#include "cuda/executor.cuh"
#include "cuda/integral/integrator.hpp"
#include "cuda/label/labeller.hpp"
#include "cuda/separable/separable.hpp"
#include "cuda/summer.cuh"

namespace cudafilters::cuda {
namespace {

struct Parts {
  using Executor = cuda::Executor;
  using Separable = cuda::Separable;
  using Transformer = cuda::Transformer;
  using Summer = cuda::Summer;
  using Comparer = cuda::Comparer;
  using Integrator = cuda::Integrator;
  using Labeller = cuda::Labeller;
};

}  // namespace

std::unique_ptr<Backend> create_backend(cudaStream_t stream) {
  return std::make_unique<BackendOver<Parts>>(stream);
}

}  // namespace cudafilters::cuda

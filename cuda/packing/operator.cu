#include "core/packing/operator_over.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"

namespace cudafilters::cuda {

template <>
std::unique_ptr<PackingOperator> create_operator(Workspace& workspace) {
  return std::make_unique<PackingOperatorOver<Executor>>(Executor(workspace));
}

}  // namespace cudafilters::cuda

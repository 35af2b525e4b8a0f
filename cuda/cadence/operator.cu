#include "core/cadence/operator_over.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"

namespace cudafilters::cuda {

template <>
std::unique_ptr<CadenceOperator> create_operator(Workspace& workspace) {
  return std::make_unique<CadenceOperatorOver<Executor>>(Executor(workspace));
}

}  // namespace cudafilters::cuda

#include "core/mask/operator_over.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/reduction.cuh"

namespace cudafilters::cuda {

template <>
std::unique_ptr<MaskOperator> create_operator(Workspace& workspace) {
  return std::make_unique<MaskOperatorOver<SummingExecutor>>(SummingExecutor(workspace));
}

}  // namespace cudafilters::cuda

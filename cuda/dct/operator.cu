#include "core/dct/operator_over.hpp"
#include "cuda/dct/transformer.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/reduction.cuh"

namespace cudafilters::cuda {

template <>
std::unique_ptr<DctOperator> create_operator(cudaStream_t stream) {
  return std::make_unique<DctOperatorOver<Executor, Transformer, Reduction>>(stream);
}

}  // namespace cudafilters::cuda

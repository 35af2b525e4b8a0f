#include "core/dct/operator_over.hpp"
#include "cpu/dct/transformer.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"
#include "cpu/runtime/reduction.hpp"

namespace cudafilters::cpu {

template <>
std::unique_ptr<DctOperator> create_operator() {
  return std::make_unique<DctOperatorOver<Executor, Transformer, Reduction>>();
}

}  // namespace cudafilters::cpu

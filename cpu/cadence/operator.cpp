#include "core/cadence/operator_over.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {

template <>
std::unique_ptr<CadenceOperator> create_operator(BlockPool& memory) {
  return std::make_unique<CadenceOperatorOver<Executor>>(Executor(memory));
}

}  // namespace cudafilters::cpu

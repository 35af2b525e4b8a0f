#include "core/denoise/operator_over.hpp"
#include "cpu/denoise/stacker.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {

template <>
std::unique_ptr<DenoiseOperator> create_operator(BlockPool& memory) {
  return std::make_unique<DenoiseOperatorOver<Executor, Stacker>>(Executor(memory), Stacker());
}

}  // namespace cudafilters::cpu

#include "core/mask/operator_over.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/reduction.hpp"

namespace cudafilters::cpu {

template <>
std::unique_ptr<MaskOperator> create_operator(BlockPool& memory) {
  return std::make_unique<MaskOperatorOver<SummingExecutor>>(SummingExecutor(memory));
}

}  // namespace cudafilters::cpu

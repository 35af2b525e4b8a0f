#include "core/privacy/operator_over.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {

template <>
std::unique_ptr<RoiBlurOperator> create_operator() {
  return std::make_unique<RoiBlurOperatorOver<Executor>>(Executor());
}

}  // namespace cudafilters::cpu

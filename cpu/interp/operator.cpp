#include "core/interp/operator_over.hpp"
#include "cpu/interp/patch_lanes.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {
namespace {

struct PatchExecutor : Executor {
  template <class Step>
  void for_each_patch(Size size, const Step& step) const {
    for_each(size, [&](int x, int y) { step(x, y, PatchLanes()); });
  }
};

}  // namespace

template <>
std::unique_ptr<InterpOperator> create_operator() {
  return std::make_unique<InterpOperatorOver<PatchExecutor>>(PatchExecutor());
}

}  // namespace cudafilters::cpu

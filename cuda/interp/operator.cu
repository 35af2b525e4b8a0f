#include "core/interp/operator_over.hpp"
#include "cuda/interp/patch_lanes.cuh"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"

namespace cudafilters::cuda {
namespace {

struct PatchExecutor : Executor {
  using Executor::Executor;

  template <class Step>
  void for_each_patch(Size size, const Step& step) const {
    for_each({size.width * kPatchSide, size.height}, OnLanes<Step>{step});
  }
};

}  // namespace

template <>
std::unique_ptr<InterpOperator> create_operator(cudaStream_t stream) {
  return std::make_unique<InterpOperatorOver<PatchExecutor>>(PatchExecutor(stream));
}

}  // namespace cudafilters::cuda

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <array>

#include "core/background/operator_over.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"

namespace cudafilters::cuda {
namespace {

/// A block, with a thread for each member.
struct BlockTeam {
  template <class Work>
  __device__ static void for_each(Work work) {
    work(static_cast<int>(threadIdx.x));
  }

  template <class Work>
  __device__ static auto sum(Work work) {
    namespace groups = cooperative_groups;
    auto sums = work(static_cast<int>(threadIdx.x));
    constexpr int kWarps = ExposureFit::kMembers / kWarpSize;
    __shared__ std::array<decltype(sums), kWarps> of_warps;
    __shared__ decltype(sums) totals;
    const auto warp = groups::tiled_partition<kWarpSize>(groups::this_thread_block());
#pragma unroll
    for (int& own : sums) own = groups::reduce(warp, own, groups::plus<int>());
    if (threadIdx.x % kWarpSize == 0) of_warps[threadIdx.x / kWarpSize] = sums;
    __syncthreads();
    if (threadIdx.x < sums.size()) {
      int total = 0;
#pragma unroll
      for (const auto& of_warp : of_warps) total += of_warp[threadIdx.x];
      totals[threadIdx.x] = total;
    }
    __syncthreads();
    return decltype(sums)(totals);
  }
};

__global__ void __launch_bounds__(ExposureFit::kMembers)
    fit_exposure(const __grid_constant__ BackgroundTask task, Exposure* exposure) {
  __shared__ ExposureFit::Probes probes;
  await_previous_kernel();
  BlockTeam team;
  const Exposure found = ExposureFit(probes).run(team, task, *exposure);
  // Every thread has read the last one by now.
  __syncthreads();
  if (threadIdx.x == 0) *exposure = found;
}

struct Fitter {
  void operator()(const BackgroundTask& task, Exposure* exposure) const {
    workspace->launch(fit_exposure, {1, ExposureFit::kMembers, Start::Dependent}, task, exposure);
  }

  const Workspace* workspace;
};

}  // namespace

template <>
std::unique_ptr<BackgroundOperator> create_operator(Workspace& workspace) {
  return std::make_unique<BackgroundOperatorOver<Executor, Fitter>>(Executor(workspace),
                                                                    Fitter{&workspace});
}

}  // namespace cudafilters::cuda

// One launch for a whole batch: a thread block for each tile of each item.
#include "core/tensor/operator.hpp"

#include "cuda/color/device_curves.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/workspace.hpp"
#include "cuda/tensor/thread_block.cuh"

namespace cudafilters::cuda {
namespace {

/// The tiles of one item seldom fill the GPU, so each gets more threads.
constexpr int kItemThreads = 512;

constexpr int kBatchThreads = kTuning.tensor_batch_threads;
constexpr int kResidentThreads = kTuning.resident_tensor_threads;

template <int Threads>
__device__ void fill_tile(const TensorTask& task, const TensorItem& item) {
  __shared__ TileMemory<ThreadBlock<Threads>> memory;
  const ThreadBlock<Threads> team;
  const TensorTile tile(team, memory, task, item, static_cast<int>(blockIdx.x),
                        static_cast<int>(blockIdx.y));
  tile.weigh();
  await_previous_kernel();
  tile.fill(static_cast<int>(blockIdx.z));
}

__global__ void __launch_bounds__(kItemThreads, kResidentThreads / kItemThreads)
    fill_item(const __grid_constant__ TensorTask task, const __grid_constant__ TensorItem item) {
  fill_tile<kItemThreads>(task, item);
}

/// It reads `items` at once, so it must not start early.
__global__ void __launch_bounds__(kBatchThreads, kResidentThreads / kBatchThreads)
    fill_batch(const __grid_constant__ TensorTask task, const TensorItem* __restrict__ items) {
  fill_tile<kBatchThreads>(task, items[blockIdx.z]);
}

class TensorFiller final : public TensorOperator {
 public:
  explicit TensorFiller(Workspace& workspace) : workspace_(workspace), curves_(workspace) {}

  void fill(const Picture& source, std::byte* target, const TensorPlan& plan,
            std::span<const TensorItem> items) override {
    const std::optional<Light>& light = plan.conversion.light;
    const TensorTask task(source, target, plan, light ? curves_.find(*light) : nullptr);
    const dim3 blocks(ceil_div(plan.shape.size.width, kTensorTileWidth),
                      ceil_div(plan.shape.size.height, kTensorTileHeight), items.size());
    if (items.size() == 1) {
      workspace_.launch(fill_item, {blocks, kItemThreads, Start::Dependent}, task, items.front());
    } else {
      const dim3 threads(workspace_.tuning().tensor_batch_threads);
      workspace_.launch(fill_batch, {blocks, threads, Start::AfterPrevious}, task,
                        workspace_.upload(items).get());
    }
  }

 private:
  Workspace& workspace_;
  DeviceCurves curves_;
};

}  // namespace

template <>
std::unique_ptr<TensorOperator> create_operator(Workspace& workspace) {
  return std::make_unique<TensorFiller>(workspace);
}

}  // namespace cudafilters::cuda

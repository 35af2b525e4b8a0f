// A warp filters four neighbouring stacks, and no warp waits for another. What they find is added
// with integer atomics, whose order changes nothing.
#include <span>
#include <type_traits>

#include "core/denoise/operator_over.hpp"
#include "cuda/denoise/block_lanes.cuh"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"

namespace cudafilters::cuda {

template <int Count>
inline constexpr int
    kResidentStepBlocks<InRuns<SubtractFromPicture<std::uint16_t, kColors>, Count>> =
        kTuning.resident_deep_differences;

namespace {

constexpr int kStacksPerBlock = kTuning.stacks_per_block;

template <int Most, bool HasPilot>
__global__ void __launch_bounds__(kStacksPerBlock* kDctSide)
    filter_stacks(int columns, const __grid_constant__ StackPlane plane) {
  using Lanes = std::conditional_t<HasPilot && Most <= kTuning.pilot_blocks_in_registers,
                                   FrugalStackLanes<Most>, RoomyStackLanes>;
  using Filter = StackFilter<Lanes, Most, HasPilot>;
  constexpr int kRoom = StackLanes::room_for(Filter::kSlots);
  __shared__ alignas(float4) std::array<float, std::size_t{kStacksPerBlock} * kRoom> slots;
  await_previous_kernel();
  const unsigned team = threadIdx.x / kDctSide;
  const auto column = static_cast<int>(blockIdx.x * kStacksPerBlock + team);
  if (column >= columns) return;
  Lanes lanes(&slots[team * kRoom]);
  Filter(plane, lanes, column, static_cast<int>(blockIdx.y)).run();
}

template <int Most>
auto filter_for(bool has_pilot) {
  return has_pilot ? filter_stacks<Most, true> : filter_stacks<Most, false>;
}

template <class Step>
struct OnBlockLanes {
  Step step;

  __device__ void operator()(int x, int y) const { step(x / kDctSide, y, BlockLanes()); }
};

class Stacker {
 public:
  explicit Stacker(Workspace& workspace) : workspace_(workspace) {}

  void clear(std::span<NoiseSum> sums) const {
    check(cudaMemsetAsync(sums.data(), 0, sums.size_bytes(), workspace_.stream()), "clear sums");
  }

  template <class Step>
  void follow(Size size, const Step& step) const {
    Executor(workspace_).for_each({size.width * kDctSide, size.height}, OnBlockLanes<Step>{step});
  }

  void filter(const StackPlane& plane, bool has_pilot) const {
    // Lower stacks need fewer registers and less shared memory, so more of them run at once.
    constexpr int kUsual = 5;
    const auto kernel = plane.stacks.frames <= kUsual ? filter_for<kUsual>(has_pilot)
                                                      : filter_for<kMaxStack>(has_pilot);
    const Size stacks = plane.stacks.filled.size;
    const int per_block = workspace_.tuning().stacks_per_block;
    workspace_.launch(kernel,
                      {dim3(ceil_div(stacks.width, per_block), stacks.height),
                       dim3(per_block * kDctSide), Start::Dependent},
                      stacks.width, plane);
  }

 private:
  Workspace& workspace_;
};

}  // namespace

template <>
std::unique_ptr<DenoiseOperator> create_operator(Workspace& workspace) {
  return std::make_unique<DenoiseOperatorOver<Executor, Stacker>>(Executor(workspace),
                                                                  Stacker(workspace));
}

}  // namespace cudafilters::cuda

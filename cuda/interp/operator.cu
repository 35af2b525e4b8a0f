#include "core/interp/operator_over.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"

namespace cudafilters::cuda {

template <>
inline constexpr int kResidentStepBlocks<PushTile<TileSum<std::uint8_t, 1, 4, 4>>> =
    kTuning.resident_luma_tiles;
template <>
inline constexpr int kResidentStepBlocks<WarpTile<TileSum<std::uint8_t, 1, 1, 6>>> =
    kTuning.resident_luma_tiles;

template <>
std::unique_ptr<InterpOperator> create_operator(Workspace& workspace) {
  return std::make_unique<InterpOperatorOver<Executor>>(Executor(workspace));
}

}  // namespace cudafilters::cuda

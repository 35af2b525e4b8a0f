// What the host tells the kernels that convert.
#pragma once

#include <array>

#include "core/color/conversion.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

/// A `Conversion` bound to memory. Planes that it does not have are empty.
struct ConvertTask {
  std::array<Plane, kMaxPlanes> sources;
  std::array<Plane, kMaxPlanes> targets;
  int channels;  ///< The inputs or the outputs, whichever are more.

  /// The one that leads to the outputs also adds the half level that rounds.
  Affine map;
  Affine coding;
  LightMap light;
  bool dithers;

  const float* edge_weights;
  std::array<float, 8> inner_weights;
  TapTable vertical;
  int chroma_step_y;  ///< Of the targets.
};

/// `chroma` is null if all planes have one size.
template <bool ThroughLight>
void launch_conversion(const Workspace& workspace, const ConvertTask& task,
                       const ChromaFilter* chroma);

}  // namespace cudafilters::cuda

// Erosion and dilation of grey levels.
#pragma once

#include "core/morph/morphology.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

/// Both planes have aligned rows of whole chunks. What lies beyond their width has no meaning.
struct LevelPlanes {
  Plane source;
  Plane target;

  /// All ones for an erosion, which is the dilation of the inverse.
  std::uint32_t inversion;

  /// The bits within the frame of a register whose first pixel is `x`.
  template <class Sample>
  [[nodiscard]] CF_PORTABLE std::uint32_t bits_within(int x) const {
    const int bits = clamp((source.width - x) * 8 * int{sizeof(Sample)}, 0, 32);
    return static_cast<std::uint32_t>((std::uint64_t{1} << bits) - 1);
  }
};

void filter_by_disc(Workspace& workspace, const LevelPlanes& planes, int radius);
void filter_by_square(Workspace& workspace, const LevelPlanes& planes, int radius);

}  // namespace cudafilters::cuda

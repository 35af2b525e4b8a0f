// The motion between two frames: forward from the earlier, and backward from the later.
#pragma once

#include <cstddef>

#include "core/flow/pyramid.hpp"

namespace cudafilters {

/// For each patch of a coarse level. That is enough to tell a cut, and the search goes on from it.
struct CoarseFlow {
  Pair<Grid<Vec2>> patches;
  std::size_t level = 0;
};

/// For each pixel of a pyramid's finest level, in those pixels.
struct FlowField {
  Pair<Grid<Vec2>> motions;
  Pair<Grid<Vec2>> behind;  ///< For each patch, the motion of the background there.
  int shift = 0;            ///< The pyramid's.

  [[nodiscard]] Size size() const { return motions[0].size; }
};

/// The one that a `CoarseFlow` is of.
std::size_t coarse_level(const Pyramid& pyramid);

/// These are still to be filled.
Leased<CoarseFlow> lease_coarse_flow(BlockPool& memory, const Pyramid& pyramid);
Leased<FlowField> lease_flow_field(BlockPool& memory, const Pyramid& pyramid);

}  // namespace cudafilters

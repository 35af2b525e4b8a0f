#pragma once

#include <cstdint>

#include "core/flow/grid.hpp"

namespace cudafilters {

/// What a cell of one frame of a pair shows.
struct alignas(16) Surface {
  Vec2 motion;  ///< To the other frame.
  float grip;   ///< How surely the cell has no other motion.
  float depth;  ///< The doubt about its match, in levels. What is known to be in front is below 0.
};

inline constexpr int kLeastDepth = -256;

enum class Stillness : std::uint8_t {
  Changes,
  Still,    ///< Alike in both frames. Something may yet pass over it in between.
  Overlay,  ///< In front of all that moves.
  Veil,     ///< Likewise, but what moves shows through it.
};

CF_PORTABLE bool is_overlaid(Stillness cell) { return cell >= Stillness::Overlay; }

/// What overlay a patch has.
enum class Cover : std::uint8_t { None, Opaque, Translucent };

/// What the new frames of a pair share.
struct Layers {
  // For each cell of the flow.
  Pair<Grid<Surface>> surfaces;
  Grid<Stillness> stillness;

  // For each patch.
  Grid<Cover> covers;
  Grid<Vec2> accelerations;  ///< In the earlier frame.
  Grid<float> unexplained;   ///< From 0 to 1: how far it fades in place.

  [[nodiscard]] Size size() const { return stillness.size; }
};

/// These are still to be found.
Leased<Layers> lease_layers(BlockPool& memory, Size cells);

}  // namespace cudafilters

// Which frames and blocks the passes of the denoiser take.
#pragma once

#include <cstdint>

#include "core/denoise/stack.hpp"

namespace cudafilters {

enum class DenoisePreset : std::uint8_t { Fast, Balanced, Best };

/// The settings that frames of one stack have in common.
struct DenoiseShape {
  DenoisePreset preset = DenoisePreset::Balanced;
  int radius = 2;
  bool live = false;

  bool operator==(const DenoiseShape&) const = default;
};

struct PassPlan {
  int step;     ///< Of the blocks' grid.
  int earlier;  ///< The frames of a stack on each side of its start.
  int later;
  int spread;  ///< Those on each side that get their blocks back.

  /// Another for each frame, so that the blocks of neighbours overlap in other ways.
  [[nodiscard]] BlockGrid grid(std::int64_t frame) const;
};

struct DenoisePasses {
  explicit DenoisePasses(const DenoiseShape& shape);

  /// How many later frames a result depends on.
  [[nodiscard]] int delay() const;

  PassPlan threshold{};
  PassPlan wiener{};  ///< Its pilot is the result of `threshold`.

  Size finest_flow;          ///< The flow has at most as many cells as this,
  int least_flow_shift = 0;  ///< and they are at least 2^this pixels a side.
};

}  // namespace cudafilters

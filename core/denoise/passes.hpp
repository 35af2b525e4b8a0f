// Which frames and blocks the passes of the denoiser take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/denoise/shrinkage.hpp"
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
  ShrinkRule rule;
  float tolerance;  ///< The greatest `block_distance` within a stack, in variances of the noise.
  int step;         ///< Of the blocks' grid.
  int earlier;      ///< The frames of a stack on each side of its start.
  int later;
  int spread;  ///< Those on each side that get their blocks back.

  /// Another for each frame and pass, so that their blocks overlap in other ways.
  [[nodiscard]] BlockGrid grid(std::int64_t frame) const;
};

struct DenoisePasses {
  static constexpr std::size_t kMost = 2;

  explicit DenoisePasses(const DenoiseShape& shape);

  /// How many later frames a result waits for.
  [[nodiscard]] int delay() const;

  /// The result of the first is the pilot of the second, if there is one.
  std::vector<PassPlan> passes;
  std::size_t scales = 1;

  Size finest_flow;          ///< The flow has at most as many cells as this,
  int least_flow_shift = 0;  ///< and they are at least 2^this pixels a side.
};

}  // namespace cudafilters

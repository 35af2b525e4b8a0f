#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/color/chroma.hpp"
#include "core/color/light.hpp"
#include "core/image/format.hpp"

namespace cudafilters {

/// What the samples of a frame mean.
struct FrameCoding {
  const Format* format = nullptr;
  Size size;
  ColorSpace space;

  bool operator==(const FrameCoding&) const = default;
};

struct Affine {
  std::array<std::array<float, kMaxChannels>, kMaxChannels> weights{};  ///< By output.
  std::array<float, kMaxChannels> offsets{};
};

/// From some planes of one picture to some of another.
///
/// The inputs are the channels of the `sources` in turn, and the outputs those of the `targets`.
/// Only the last plane of either list has several, so plane k starts at input or output k.
struct Conversion {
  std::vector<int> sources;  ///< Only those that some output needs.
  std::vector<int> targets;
  int inputs = 0;
  int outputs = 0;

  /// To the outputs' levels. With `light` it leads to that map's inputs, and `coding` on from
  /// there.
  Affine map;
  std::optional<Light> light;
  Affine coding;

  std::optional<ChromaFilter> chroma;  ///< Without it, all those planes have one size.
  bool dithers = false;

  [[nodiscard]] bool reads(int plane) const;

  /// Whether no two outputs share an input, and none has two.
  [[nodiscard]] bool is_diagonal() const;

  /// Whether every output is one input as it is, or a constant.
  [[nodiscard]] bool only_reorders() const;

  /// How much errors in the inputs can grow, if there is no `light`.
  [[nodiscard]] double gain() const;

  /// For a source that holds `scale * level + offset`.
  void expect_scaled(int plane, float scale, float offset);
};

/// Whether primaries or transfer function differ in a way that shows.
bool needs_light(const FrameCoding& from, const FrameCoding& to);

/// Grey takes the luma of the source, and alpha is kept where both formats have it.
Conversion plan_conversion(const FrameCoding& from, const FrameCoding& to, std::vector<int> targets,
                           ToneMap tone_map);

/// What an ordered dither adds before rounding: Bayer's 8×8 pattern, between -0.5 and 0.5.
CF_PORTABLE float dither_at(int x, int y) {
  const int mixed = x ^ y;
  const int rank = (mixed & 1) << 5 | (y & 1) << 4 | (mixed & 2) << 2 | (y & 2) << 1 |
                   (mixed & 4) >> 1 | (y & 4) >> 2;
  return (static_cast<float>(rank) - 31.5F) / 64;
}

}  // namespace cudafilters

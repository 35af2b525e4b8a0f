// Erosions and dilations, and what is composed of them. Beyond the frame nothing erodes or grows.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/image/image.hpp"

namespace cudafilters {

inline constexpr int kMaxMorphRadius = 255;

enum class MorphShape : std::uint8_t { Disc, Square };

struct StructuringElement {
  MorphShape shape = MorphShape::Disc;
  int radius = 0;
};

/// A structuring element by Horner's rule. Start with the centre row. Then for each distance from 0
/// up, take in the two rows at that distance, and widen all that is taken by that entry's pixels.
/// Entries beyond the radius are 0.
using Widenings = std::array<std::uint8_t, kMaxMorphRadius + 1>;

Widenings widenings_of(StructuringElement element);

/// Calls `widen(step)`, which takes in the pixels `step` to the left and to the right, until a row
/// has grown by `pixels`. Each step can be three times the last without leaving a gap.
template <class Widen>
CF_PORTABLE void widen_in_steps(int pixels, int longest_step, Widen widen) {
  if (pixels == 0) return;
  // Most rows of a disc need only this one, which then compiles to less.
  widen(1);
  CF_KEEP_LOOP
  for (int reach = 1; reach < pixels;) {
    const int longest = std::min(2 * reach + 1, longest_step);
    const int step = std::min(pixels - reach, longest);
    widen(step);
    reach += step;
  }
}

enum class Extremum : std::uint8_t { Minimum, Maximum };

/// Filters that run one after the other.
using MorphChain = std::span<const Extremum>;

inline constexpr std::array kErosion{Extremum::Minimum};
inline constexpr std::array kDilation{Extremum::Maximum};
inline constexpr std::array kOpening{Extremum::Minimum, Extremum::Maximum};
inline constexpr std::array kClosing{Extremum::Maximum, Extremum::Minimum};

/// One chain's result, less another's that is nowhere larger. An empty chain gives the source.
struct Morphology {
  StructuringElement element;
  MorphChain minuend;
  std::optional<MorphChain> subtrahend = std::nullopt;
};

/// The largest level of one depth maps to that of the other.
CF_PORTABLE std::uint32_t rescaled(std::uint32_t level, SampleType from, SampleType to) {
  const std::uint32_t top = from.max_level();
  return (level * to.max_level() + top / 2) / top;
}

}  // namespace cudafilters

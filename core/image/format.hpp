// The pixel formats, described so that kernels need not know them by name.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/util/portable.hpp"

namespace cudafilters {

inline constexpr int kMaxPlanes = 3;
inline constexpr int kMaxChannels = 4;
inline constexpr int kMaxFrameSide = 16384;

/// How one sample is stored: `depth` bits, `shift` bits up, in `bytes` bytes.
struct SampleType {
  int bytes = 1;
  int depth = 8;
  int shift = 0;

  [[nodiscard]] CF_PORTABLE constexpr int max_level() const { return (1 << depth) - 1; }
  [[nodiscard]] CF_PORTABLE constexpr int mid_level() const { return 1 << (depth - 1); }
  bool operator==(const SampleType&) const = default;
};

/// Floats and 32-bit integers, which are stored as they are.
inline constexpr SampleType kWideSample{.bytes = 4, .depth = 0, .shift = 0};

enum class ColorModel : std::uint8_t { Gray, Yuv, Rgb };
enum class Component : std::uint8_t { Y, U, V, R, G, B, Alpha, Unused };

struct PlaneFormat {
  int channels = 0;
  std::array<Component, kMaxChannels> components{};
  int step_x = 1;  ///< Luma pixels from one sample to the next.
  int step_y = 1;

  bool operator==(const PlaneFormat&) const = default;
};

struct Format {
  std::string_view name;  ///< As GStreamer spells it.
  ColorModel model;
  SampleType sample;
  int plane_count;
  std::array<PlaneFormat, kMaxPlanes> planes;

  [[nodiscard]] bool has(Component component) const;
  bool operator==(const Format&) const = default;
};

constexpr bool is_chroma(Component component) {
  return component == Component::U || component == Component::V;
}

constexpr bool is_color(Component component) {
  return component != Component::Alpha && component != Component::Unused;
}

std::span<const Format> all_formats();

/// Throws for a name that is not in the table.
const Format& format_named(std::string_view name);

}  // namespace cudafilters

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/image/image.hpp"

namespace cudafilters {

struct Colorimetry {
  double red_weight = 0.299;
  double blue_weight = 0.114;
  bool full_range = true;

  bool operator==(const Colorimetry&) const = default;
};

using PixelLevels = std::array<int, kMaxChannels>;

/// One colour as the levels of each plane of a format.
using Color = std::array<PixelLevels, kMaxPlanes>;

Color encode_color(std::uint32_t argb, const Format& format, const Colorimetry& colorimetry);

/// Where a component of a format is stored.
struct Channel {
  int plane = 0;
  int index = 0;
};

/// Each level of one format as a weighted sum of another's. No format has more than four.
struct Conversion {
  struct Output {
    Channel channel;
    std::array<float, kMaxChannels> weights{};  ///< One for each input.
    float offset = 0;
  };

  std::vector<Channel> inputs;  ///< Only those that some output needs.
  std::vector<Output> outputs;

  [[nodiscard]] bool reads(int plane) const;

  /// Whether every output is one input as it is, or a constant.
  [[nodiscard]] bool only_reorders() const;

  /// How much errors in the inputs can grow.
  [[nodiscard]] double gain() const;
};

/// Conversions lead to 8-bit formats without subsampling, other than YUV.
bool is_conversion_target(const Format& format);

/// Changes matrix, range and depth, but neither primaries nor transfer function. Grey takes the
/// luma of the source, and alpha is kept where both formats have it.
Conversion plan_conversion(const Format& from, const Colorimetry& from_colorimetry,
                           const Format& to, Colorimetry to_colorimetry);

struct FillPixel {
  Plane plane;
  PixelLevels levels;

  CF_PORTABLE void operator()(int x, int y) const {
    for (int channel = 0; channel < plane.channels; ++channel) {
      plane.set_level(x, y, channel, levels[channel]);
    }
  }
};

}  // namespace cudafilters

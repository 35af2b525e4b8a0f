// Where pixels mix, each colour counts by its opacity, so that what cannot be seen stays unseen.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/image/channel.hpp"

namespace cudafilters {

enum class AlphaMode : std::uint8_t {
  Straight,
  Premultiplied,
  Independent,  ///< Alpha is a channel like any other.
};

/// No pixel weighs less, so where all are transparent they keep their colours. It is too little to
/// show in a level.
inline constexpr float kLeastOpacity = 0x1p-19F;

inline constexpr int kNoChannel = -1;

CF_PORTABLE float opacity_of(float alpha, SampleType sample) {
  return clamp(alpha * (1 / static_cast<float>(sample.max_level())), kLeastOpacity, 1.0F);
}

/// `alpha` is the first or the last of the `Channels` levels at `pixel`.
template <int Channels>
CF_PORTABLE void premultiply(float* pixel, int alpha, SampleType sample) {
  const float opacity = opacity_of(alpha == 0 ? pixel[0] : pixel[Channels - 1], sample);
  CF_UNROLL
  for (int k = 0; k < Channels; ++k) {
    pixel[k] = (k == alpha ? static_cast<float>(sample.max_level()) : pixel[k]) * opacity;
  }
}

template <int Channels>
CF_PORTABLE void unpremultiply(float* pixel, int alpha, SampleType sample) {
  const float cover = alpha == 0 ? pixel[0] : pixel[Channels - 1];
  const float factor = cover != 0 ? static_cast<float>(sample.max_level()) / cover : 0;
  CF_UNROLL
  for (int k = 0; k < Channels; ++k) pixel[k] *= k == alpha ? 1 : factor;
}

/// `kNoChannel` if the plane has none.
inline int alpha_channel_of(const PlaneFormat& plane) {
  for (int index = 0; index < plane.channels; ++index) {
    if (plane.components[index] == Component::Alpha) return index;
  }
  return kNoChannel;
}

/// The channel by which the other channels of the plane count, if there is one.
inline int weight_channel_of(const PlaneFormat& plane, AlphaMode mode) {
  return mode == AlphaMode::Straight && plane.channels > 1 ? alpha_channel_of(plane) : kNoChannel;
}

/// Where the samples of one plane find their alpha.
struct AlphaLayout {
  Channel channel;
  Subsampling step;

  /// In a crop, the alphas that the first sample covers and that lie before the first one.
  Size cut_off = {};
};

/// Empty unless that plane's colours count by their alpha.
inline std::optional<AlphaLayout> alpha_layout(const Format& format, int plane, AlphaMode mode) {
  if (mode != AlphaMode::Straight || !format.has(Component::Alpha)) return std::nullopt;
  const PlaneFormat& own = format.planes[plane];
  const int index = alpha_channel_of(own);
  if (index == kNoChannel) return AlphaLayout{{format[Component::Alpha].plane, 0}, own.subsampling};
  if (own.channels == 1) return std::nullopt;
  return AlphaLayout{{plane, index}, {}};
}

/// The mean alpha under each sample of a plane.
struct AlphaView {
  static AlphaView of(const Picture& picture, const AlphaLayout& layout) {
    return {
        {picture.planes[layout.channel.plane], layout.channel.index}, layout.step, layout.cut_off};
  }

  [[nodiscard]] CF_PORTABLE float level(int x, int y) const {
    if (step.x == 1 && step.y == 1) return static_cast<float>(alpha.level(x, y));
    int sum = 0;
    for (int j = 0; j < step.y; ++j) {
      for (int i = 0; i < step.x; ++i) {
        sum += alpha.level(clamp(x * step.x + i - cut_off.width, 0, alpha.plane.width - 1),
                           clamp(y * step.y + j - cut_off.height, 0, alpha.plane.height - 1));
      }
    }
    return static_cast<float>(sum) / static_cast<float>(step.x * step.y);
  }

  /// 1 if there is no alpha.
  [[nodiscard]] CF_PORTABLE float opacity(int x, int y) const {
    return alpha.exists() ? opacity_of(level(x, y), alpha.plane.sample) : 1;
  }

  ChannelView alpha;
  Subsampling step = {};
  Size cut_off = {};
};

/// The alpha of a picture. It is absent if the picture has none, or treats it as any channel.
struct Matte {
  static Matte of(const Picture& picture, AlphaMode mode) {
    if (mode == AlphaMode::Independent) return {};
    return {{channel_of(picture, Component::Alpha)}, mode == AlphaMode::Premultiplied};
  }

  AlphaView view;
  bool premultiplied = false;
};

}  // namespace cudafilters

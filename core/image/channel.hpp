#pragma once

#include <array>

#include "core/image/image.hpp"

namespace cudafilters {

/// One channel of a plane. It is absent if the plane is empty.
struct ChannelView {
  Plane plane;
  int index = 0;

  [[nodiscard]] CF_PORTABLE bool exists() const { return plane.data != nullptr; }
  [[nodiscard]] CF_PORTABLE int level(int x, int y) const { return plane.level(x, y, index); }
  CF_PORTABLE void set_level(int x, int y, int value) const { plane.set_level(x, y, index, value); }

  template <class Sample>
  [[nodiscard]] CF_PORTABLE Sample& stored(int x, int y) const {
    return plane.row<Sample>(y)[x * plane.channels + index];
  }
};

inline ChannelView channel_of(const Picture& picture, Component component) {
  for (int i = 0; i < picture.plane_count(); ++i) {
    const PlaneFormat& plane = picture.format->planes[i];
    for (int index = 0; index < plane.channels; ++index) {
      if (plane.components[index] == component) return {picture.planes[i], index};
    }
  }
  return {};
}

/// Red, green and blue, and then alpha or padding.
using RgbChannels = std::array<ChannelView, kMaxChannels>;

inline RgbChannels rgb_channels(const Picture& picture) {
  using enum Component;
  return {channel_of(picture, R), channel_of(picture, G), channel_of(picture, B),
          channel_of(picture, picture.format->has(Alpha) ? Alpha : Unused)};
}

}  // namespace cudafilters

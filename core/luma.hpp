#pragma once

#include <array>

#include "core/image.hpp"

namespace cudafilters {

/// Reads any picture as the luma that the measuring operations share.
class Luma {
 public:
  explicit Luma(const Picture& picture) : rgb_(picture.format->model == ColorModel::Rgb) {
    for (int i = 0; i < picture.plane_count(); ++i) {
      const PlaneFormat& plane = picture.format->planes[i];
      for (int channel = 0; channel < plane.channels; ++channel) {
        const Source source{picture.planes[i], channel};
        const Component component = plane.components[channel];
        if (component == Component::Y || component == Component::R) first_ = source;
        if (component == Component::G) green_ = source;
        if (component == Component::B) blue_ = source;
      }
    }
  }

  [[nodiscard]] CF_PORTABLE int operator()(int x, int y) const {
    if (!rgb_) return first_(x, y);
    return (77 * first_(x, y) + 150 * green_(x, y) + 29 * blue_(x, y) + 128) >> 8;
  }

 private:
  struct Source {
    Plane plane;
    int channel = 0;

    CF_PORTABLE int operator()(int x, int y) const { return plane.level(x, y, channel); }
  };

  bool rgb_;
  Source first_;  ///< Y or R.
  Source green_;
  Source blue_;
};

}  // namespace cudafilters

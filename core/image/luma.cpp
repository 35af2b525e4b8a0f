#include "core/image/luma.hpp"

#include "core/util/error.hpp"

namespace cudafilters {

int luma_level(std::string_view name, int value, const Format& format) {
  if (value > format.sample.max_level()) {
    throw Error(Error::Kind::Settings, "The ", name, " is ", value, ", but luma in ", format.name,
                " ends at ", format.sample.max_level(),
                ". Lower it, or set -1 for half the range.");
  }
  return value < 0 ? format.sample.mid_level() : value;
}

Luma::Luma(const Picture& picture) : Luma(picture.planes[0]) {
  if (picture.format->model != ColorModel::Rgb) return;
  rgb_bytes_ = picture.planes[0].channels;
  for (int i = 0; i < picture.plane_count(); ++i) {
    const Plane& plane = picture.planes[i];
    for (int channel = 0; channel < plane.channels; ++channel) {
      const ComponentRows rows{plane.data + channel, plane.stride};
      const Component component = picture.format->planes[i].components[channel];
      if (component == Component::R) components_[0] = rows;
      if (component == Component::G) components_[1] = rows;
      if (component == Component::B) components_[2] = rows;
    }
  }
}

std::optional<Plane> Luma::stored_plane() const {
  if (rgb_bytes_ != 0) return std::nullopt;
  return Plane{components_[0].data, components_[0].stride, size_.width, size_.height, 1, sample_};
}

}  // namespace cudafilters

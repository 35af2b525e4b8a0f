#include "core/image/luma.hpp"

#include "core/util/error.hpp"

namespace cudafilters {

int luma_threshold(std::string_view name, int value, const Format& format) {
  if (value > format.sample.max_level()) {
    throw Error(Error::Kind::Settings, "The ", name, " is ", value, ", but luma in ", format.name,
                " ends at ", format.sample.max_level(), ". Lower it, or set -1 for the default.");
  }
  return value < 0 ? format.sample.mid_level() : value;
}

Luma::Luma(const Picture& picture) : Luma(picture.planes[0]) {
  if (picture.format->model != ColorModel::Rgb) return;
  const auto rows_of = [&](Component component) {
    const ComponentFormat& stored = (*picture.format)[component];
    const Plane& plane = picture.planes[stored.plane];
    return ComponentRows{plane.data + stored.offset, plane.stride};
  };
  components_ = {rows_of(Component::R), rows_of(Component::G), rows_of(Component::B)};
  rgb_bytes_ = (*picture.format)[Component::R].step;
}

std::optional<Plane> Luma::stored_plane() const {
  if (rgb_bytes_ != 0) return std::nullopt;
  return Plane{components_[0].data, components_[0].stride, size_.width, size_.height, 1, sample_};
}

}  // namespace cudafilters

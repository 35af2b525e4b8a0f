#include "core/color/reader.hpp"

#include <bit>
#include <cmath>

#include "core/color/coding.hpp"

namespace cudafilters {

ColorReader ColorReader::rgb(const Picture& picture, const ColorSpace& space, bool is_interlaced) {
  const double top = picture.format->sample.max_level();
  return {picture, space, is_interlaced, {{{top, 0, 0}, {0, top, 0}, {0, 0, top}}}};
}

ColorReader ColorReader::yuv(const Picture& picture, const ColorSpace& space, bool is_interlaced) {
  const auto [red, blue] = luma_weights(space.matrix);
  const double green = 1 - red - blue;
  const double to_u = 255 / (2 * (1 - blue));
  const double to_v = 255 / (2 * (1 - red));
  return {picture,
          space,
          is_interlaced,
          {{{255 * red, 255 * green, 255 * blue},
            {-red * to_u, -green * to_u, (1 - blue) * to_u},
            {(1 - red) * to_v, -green * to_v, -blue * to_v}}}};
}

ColorReader::ColorReader(const Picture& picture, const ColorSpace& space, bool is_interlaced,
                         const std::array<std::array<double, 3>, 3>& weights)
    : size_(picture.size()), sample_(picture.format->sample) {
  using enum Component;
  const Format& format = *picture.format;
  const Coding coding(format, space);
  Levels black = coding.encode({0, 0, 0, 1});
  const auto names = format.model == ColorModel::Rgb ? std::array{R, G, B} : std::array{Y, U, V};
  for (int index = 0; index < 3; ++index) {
    // Grey reads its luma again, with no weight.
    const ComponentFormat& stored = format[format.has(names[index]) ? names[index] : Y];
    const Plane& plane = picture.planes[stored.plane];
    components_[index] = {.rows = {plane.data + stored.offset, plane.stride},
                          .step = plane.channels,
                          .x_shift = std::countr_zero<unsigned>(stored.subsampling.x),
                          .y_shift = std::countr_zero<unsigned>(stored.subsampling.y),
                          .field_bit = static_cast<int>(is_interlaced),
                          .last_row = plane.height - 1};
    zeros_[index] = static_cast<float>(black[names[index]]);
    Levels one_up = black;
    one_up[names[index]] += 1;
    const Rgba color = coding.decode(one_up);
    for (int result = 0; result < 3; ++result) {
      const auto [of_red, of_green, of_blue] = weights[result];
      weights_[result][index] =
          static_cast<float>(of_red * color.red + of_green * color.green + of_blue * color.blue);
      // What should cancel leaves about 1e-16.
      if (result != index && std::abs(weights_[result][index]) > 1e-9F) is_diagonal_ = false;
    }
  }
}

}  // namespace cudafilters

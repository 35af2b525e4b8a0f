#include "core/denoise/planes.hpp"

#include <numbers>

namespace cudafilters {

ColorLayout::ColorLayout(const Picture& picture, int depth)
    : count(picture.format->model == ColorModel::Gray ? 1 : kColors),
      bits(16 + depth - picture.format->sample.depth) {
  const Format& format = *picture.format;
  const bool is_rgb = format.model == ColorModel::Rgb;
  for (int i = 0; i < count; ++i) {
    const int plane = i > 0 && !is_rgb ? format[Component::U].plane : 0;
    sizes[i] = picture.planes[plane].size();
    subsampling[i] = format.planes[plane].subsampling;
  }
  // The lengths of the rows of the transform in plane_steps.hpp.
  constexpr float kRootOf2 = std::numbers::sqrt2_v<float>;
  constexpr float kRootOf3 = std::numbers::sqrt3_v<float>;
  noise_gains =
      is_rgb ? PerColor{kRootOf3 / 3, kRootOf2 / 2, kRootOf2 * kRootOf3 / 4} : PerColor{1, 1, 1};
  for (float& gain : noise_gains) gain *= 256;
}

ColorLayout ColorLayout::halved() const {
  ColorLayout half = *this;
  for (Size& size : half.sizes) size = {ceil_div(size.width, 2), ceil_div(size.height, 2)};
  for (float& gain : half.noise_gains) gain /= 2;
  return half;
}

Size ColorLayout::with_border(int plane) const {
  constexpr int kBothBorders = 2 * Bordered<std::uint16_t>::kBorder;
  return {round_up(sizes[plane].width + kBothBorders, 16), sizes[plane].height + kBothBorders};
}

std::size_t ColorLayout::offset_of(int plane) const {
  std::size_t offset = 0;
  for (int i = 0; i < plane; ++i) offset += with_border(i).area();
  return offset;
}

Plane brightness_of(const Colors& colors) {
  return {.data = reinterpret_cast<std::byte*>(colors[0].origin),
          .stride = colors[0].stride * std::ptrdiff_t{sizeof(std::uint16_t)},
          .width = colors.layout.sizes[0].width,
          .height = colors.layout.sizes[0].height,
          .sample = kUint16Sample};
}

}  // namespace cudafilters

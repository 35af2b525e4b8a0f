#include "core/color.hpp"

#include <algorithm>
#include <cmath>

namespace cudafilters {

Color encode_color(std::uint32_t argb, const Format& format, const Colorimetry& colorimetry) {
  const auto unit = [argb](unsigned shift) { return ((argb >> shift) & 0xFFU) / 255.0; };
  const double red = unit(16);
  const double green = unit(8);
  const double blue = unit(0);
  const auto [red_weight, blue_weight, full_range] = colorimetry;
  const double luma =
      red_weight * red + (1 - red_weight - blue_weight) * green + blue_weight * blue;

  const double top = format.sample.max_level();
  const double scale = format.sample.mid_level() / 128.0;
  const auto intensity = [&](double value) {
    return full_range ? value * top : (16 + 219 * value) * scale;
  };
  const auto difference = [&](double value, double weight) {
    return format.sample.mid_level() +
           (value - luma) / (2 * (1 - weight)) * (full_range ? top : 224 * scale);
  };
  // In the order of Component.
  const std::array levels{intensity(luma),
                          difference(blue, blue_weight),
                          difference(red, red_weight),
                          intensity(red),
                          intensity(green),
                          intensity(blue),
                          unit(24) * top,
                          top};

  Color color{};
  for (int i = 0; i < format.plane_count; ++i) {
    for (int channel = 0; channel < format.planes[i].channels; ++channel) {
      const double level = levels[static_cast<std::size_t>(format.planes[i].components[channel])];
      color[i][channel] = static_cast<int>(std::lround(std::clamp(level, 0.0, top)));
    }
  }
  return color;
}

}  // namespace cudafilters

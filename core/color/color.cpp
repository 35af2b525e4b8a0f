#include "core/color/color.hpp"

#include <algorithm>
#include <cmath>

#include "core/color/coding.hpp"

namespace cudafilters {

Color encode_color(std::uint32_t argb, const Format& format, const ColorSpace& space) {
  const auto unit = [argb](unsigned shift) { return ((argb >> shift) & 0xFFU) / 255.0; };
  const bool premultiplied =
      space.alpha == AlphaMode::Premultiplied && format.has(Component::Alpha);
  const double share = premultiplied ? unit(24) : 1;
  Levels levels =
      Coding(format, space).encode({share * unit(16), share * unit(8), share * unit(0), unit(24)});
  Color color{};
  for_each_channel(format, [&](Channel channel, Component component) {
    color[channel.plane][channel.index] =
        std::clamp(static_cast<int>(std::lround(levels[component])), 0, format.sample.max_level());
  });
  return color;
}

}  // namespace cudafilters

#pragma once

#include <array>
#include <cstddef>

#include "core/color/color_space.hpp"
#include "core/image/format.hpp"

namespace cudafilters {

/// Each from 0 to 1.
struct Rgba {
  double red;
  double green;
  double blue;
  double alpha;
};

/// A level for every component, whether the format has it or not.
struct Levels {
  double& operator[](Component component) { return values[static_cast<std::size_t>(component)]; }

  std::array<double, static_cast<std::size_t>(Component::Unused) + 1> values{};
};

/// Between colours and the levels of a format, without rounding or clipping.
class Coding {
 public:
  Coding(const Format& format, const ColorSpace& space)
      : format_(format),
        red_(luma_weights(space.matrix).red),
        blue_(luma_weights(space.matrix).blue),
        top_(format.sample.max_level()),
        mid_(format.sample.mid_level()),
        intensities_(top_),
        differences_(top_) {
    if (space.range == ColorRange::Limited) set_range(16, 219, 224);
    if (space.range == ColorRange::Wide) set_range(96, 64, 64);
  }

  [[nodiscard]] Levels encode(const Rgba& color) const {
    const double luma = red_ * color.red + (1 - red_ - blue_) * color.green + blue_ * color.blue;
    const auto intensity = [&](double value) { return black_ + value * intensities_; };
    const auto difference = [&](double value, double weight) {
      return mid_ + (value - luma) / (2 * (1 - weight)) * differences_;
    };
    // In the order of Component.
    return {{intensity(luma), difference(color.blue, blue_), difference(color.red, red_),
             intensity(color.red), intensity(color.green), intensity(color.blue),
             color.alpha * top_, top_}};
  }

  [[nodiscard]] Rgba decode(Levels levels) const {
    using enum Component;
    const auto intensity = [&](Component of) { return (levels[of] - black_) / intensities_; };
    const auto difference = [&](Component of, double weight) {
      return format_.has(of) ? (levels[of] - mid_) / differences_ * 2 * (1 - weight) : 0;
    };
    const double alpha = format_.has(Alpha) ? levels[Alpha] / top_ : 1;
    if (format_.model == ColorModel::Rgb) return {intensity(R), intensity(G), intensity(B), alpha};
    const double luma = intensity(Y);
    const double red = luma + difference(V, red_);
    const double blue = luma + difference(U, blue_);
    return {red, (luma - red_ * red - blue_ * blue) / (1 - red_ - blue_), blue, alpha};
  }

 private:
  /// In levels of 8 bits.
  void set_range(double black, double intensities, double differences) {
    black_ = black * mid_ / 128;
    intensities_ = intensities * mid_ / 128;
    differences_ = differences * mid_ / 128;
  }

  const Format& format_;
  double red_;
  double blue_;
  double top_;
  double mid_;
  double black_ = 0;
  double intensities_;  ///< The levels from black to white.
  double differences_;  ///< Those from the lowest chroma to the highest.
};

/// Calls `visit(channel, component)` for each that the format stores.
template <class Visit>
void for_each_channel(const Format& format, Visit visit) {
  for (int plane = 0; plane < format.plane_count; ++plane) {
    for (int index = 0; index < format.planes[plane].channels; ++index) {
      visit(Channel{plane, index}, format.planes[plane].components[index]);
    }
  }
}

}  // namespace cudafilters

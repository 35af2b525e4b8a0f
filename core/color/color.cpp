#include "core/color/color.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cudafilters {
namespace {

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
  Coding(const Format& format, const Colorimetry& colorimetry)
      : format_(format),
        red_(colorimetry.red_weight),
        blue_(colorimetry.blue_weight),
        top_(format.sample.max_level()),
        mid_(format.sample.mid_level()),
        black_(colorimetry.full_range ? 0 : 16 * mid_ / 128),
        intensities_(colorimetry.full_range ? top_ : 219 * mid_ / 128),
        differences_(colorimetry.full_range ? top_ : 224 * mid_ / 128) {}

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
  const Format& format_;
  double red_;
  double blue_;
  double top_;
  double mid_;
  double black_;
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

/// Terms that cancel leave a trace of rounding, which this removes.
float cleaned(double value) { return std::abs(value) < 1e-9 ? 0 : static_cast<float>(value); }

}  // namespace

Color encode_color(std::uint32_t argb, const Format& format, const Colorimetry& colorimetry) {
  const auto unit = [argb](unsigned shift) { return ((argb >> shift) & 0xFFU) / 255.0; };
  Levels levels = Coding(format, colorimetry).encode({unit(16), unit(8), unit(0), unit(24)});
  Color color{};
  for_each_channel(format, [&](Channel channel, Component component) {
    color[channel.plane][channel.index] =
        std::clamp(static_cast<int>(std::lround(levels[component])), 0, format.sample.max_level());
  });
  return color;
}

bool Conversion::reads(int plane) const {
  return std::ranges::count(inputs, plane, &Channel::plane) > 0;
}

bool Conversion::only_reorders() const {
  return std::ranges::all_of(outputs, [](const Output& output) {
    const auto zeros = std::ranges::count(output.weights, 0.0F);
    return zeros == kMaxChannels || (zeros == kMaxChannels - 1 && output.offset == 0 &&
                                     std::ranges::max(output.weights) == 1);
  });
}

double Conversion::gain() const {
  double largest = 0;
  for (const Output& output : outputs) {
    largest = std::max(
        largest, std::transform_reduce(output.weights.begin(), output.weights.end(), 0.0,
                                       std::plus(), [](float weight) { return std::abs(weight); }));
  }
  return largest;
}

bool is_conversion_target(const Format& format) {
  return format.model != ColorModel::Yuv && format.sample.bytes == 1;
}

// The way through a colour is affine, so its values at zero and at each unit level describe it.
Conversion plan_conversion(const Format& from, const Colorimetry& from_colorimetry,
                           const Format& to, Colorimetry to_colorimetry) {
  if (to.model == ColorModel::Gray) {
    to_colorimetry.red_weight = from_colorimetry.red_weight;
    to_colorimetry.blue_weight = from_colorimetry.blue_weight;
  }
  const auto convert = [&](const Levels& levels) {
    return Coding(to, to_colorimetry).encode(Coding(from, from_colorimetry).decode(levels));
  };
  Levels at_zero = convert({});

  Conversion conversion;
  for_each_channel(to, [&](Channel channel, Component component) {
    conversion.outputs.push_back({.channel = channel, .offset = cleaned(at_zero[component])});
  });
  for_each_channel(from, [&](Channel input, Component component) {
    Levels unit;
    unit[component] = 1;
    Levels at_one = convert(unit);
    bool needed = false;
    for (Conversion::Output& output : conversion.outputs) {
      const Component made = to.planes[output.channel.plane].components[output.channel.index];
      const float weight = cleaned(at_one[made] - at_zero[made]);
      output.weights[conversion.inputs.size()] = weight;
      needed = needed || weight != 0;
    }
    if (needed) conversion.inputs.push_back(input);
  });
  return conversion;
}

}  // namespace cudafilters

// RGB as brightness and two colour differences, in planes of 16-bit fixed point. The transform is
// orthonormal, so white noise stays white and keeps its deviation.
#pragma once

#include <array>
#include <cstdint>
#include <numbers>

#include "core/image/channel.hpp"
#include "core/memory/block_pool.hpp"

namespace cudafilters {

inline constexpr int kColors = 3;

/// A number for luma and for each plane of chroma, or for each opponent component of RGB.
using PerColor = std::array<float, kColors>;

inline constexpr float kOpponentGain = 64;

class OpponentPlanes {
 public:
  static Leased<OpponentPlanes> lease(BlockPool& memory, Size size) {
    const Lease<std::uint16_t> values = memory.lease<std::uint16_t>(size.area() * kColors);
    return {OpponentPlanes(values.get(), size), values};
  }

  [[nodiscard]] const Plane& operator[](int component) const { return planes_[component]; }

  CF_PORTABLE void set(int x, int y, float red, float green, float blue) const {
    const std::array values{kThird * (red + green + blue), kHalf * (red - blue),
                            kSixth * (red - 2 * green + blue)};
    CF_UNROLL
    for (int i = 0; i < kColors; ++i) {
      planes_[i].row<std::uint16_t>(y)[x] =
          static_cast<std::uint16_t>(values[i] * kOpponentGain + (kZero + 0.5F));
    }
  }

  [[nodiscard]] CF_PORTABLE std::array<float, kColors> rgb(int x, int y) const {
    const float grey = value(0, x, y) * kThird;
    const float warmth = value(1, x, y) * kHalf;
    const float tint = value(2, x, y) * kSixth;
    return {grey + warmth + tint, grey - 2 * tint, grey - warmth + tint};
  }

 private:
  // Square roots.
  static constexpr float kHalf = 0.70710678F;
  static constexpr float kThird = std::numbers::inv_sqrt3_v<float>;
  static constexpr float kSixth = 0.40824829F;

  /// Leaves room for overshoot on both sides.
  static constexpr float kZero = 24576;

  OpponentPlanes(std::uint16_t* first, Size size);

  [[nodiscard]] CF_PORTABLE float value(int component, int x, int y) const {
    return (planes_[component].row<std::uint16_t>(y)[x] - kZero) / kOpponentGain;
  }

  std::array<Plane, kColors> planes_;
};

/// How many levels of `sample` make one of 8 bits.
CF_PORTABLE float levels_per_byte_level(SampleType sample) {
  return static_cast<float>(sample.mid_level()) / 128;
}

template <class Sample>
struct ToOpponent {
  RgbChannels source;
  OpponentPlanes target;

  CF_PORTABLE void operator()(int x, int y) const {
    const SampleType sample = sizeof(Sample) == 1 ? SampleType{} : source[0].plane.sample;
    const auto value = [&](int i) {
      return static_cast<float>(clamp<int>(source[i].stored<Sample>(x, y), 0, sample.max_level())) /
             levels_per_byte_level(sample);
    };
    target.set(x, y, value(0), value(1), value(2));
  }
};

template <class Sample>
struct FromOpponent {
  OpponentPlanes source;
  ChannelView alpha;
  RgbChannels target;

  CF_PORTABLE void operator()(int x, int y) const {
    const SampleType sample = sizeof(Sample) == 1 ? SampleType{} : target[0].plane.sample;
    const std::array<float, kColors> rgb = source.rgb(x, y);
    CF_UNROLL
    for (int i = 0; i < kColors; ++i) {
      target[i].stored<Sample>(x, y) =
          nearest_level(rgb[i] * levels_per_byte_level(sample), sample);
    }
    if (alpha.exists()) target[kColors].stored<Sample>(x, y) = alpha.stored<Sample>(x, y);
  }
};

}  // namespace cudafilters

#pragma once

#include <array>

#include "core/flow/grid.hpp"
#include "core/image/alpha.hpp"

namespace cudafilters {

inline constexpr int kCubicTaps = 4;
inline constexpr int kSharpTaps = 6;

/// A weighted sum of samples for a square of pixels that move as one, and so share their
/// taps and most of their loads.
template <class Sample, int Channels, int Side, int TapCount>
class TileSum {
 public:
  static constexpr int kSide = Side;

  CF_PORTABLE explicit TileSum(int weight_channel = kNoChannel) : weight_channel_(weight_channel) {}

  /// `corner` is where the tile's first pixel lies in `plane`.
  CF_PORTABLE void add(const Plane& plane, Vec2 corner, float weight) {
    const Between at(corner - point(TapCount / 2 - 1, TapCount / 2 - 1));
    Window window = read(plane, at.x, at.y);
    if (is_weighted()) {
      CF_UNROLL
      for (int i = 0; i < kWindowSide * kWindowRow; i += Channels) {
        premultiply<Channels>(&window[i], weight_channel_, type_of(plane));
      }
    }
    const Taps horizontal = taps(at.fraction.x, 1);
    const Taps vertical = taps(at.fraction.y, weight);
    CF_UNROLL
    for (int y = 0; y < Side; ++y) {
      std::array<float, kWindowRow> row;
      CF_UNROLL
      for (int i = 0; i < kWindowRow; ++i) {
        row[i] = filter(vertical, window, y * kWindowRow + i, kWindowRow);
      }
      CF_UNROLL
      for (int i = 0; i < kRow; ++i) sums_[y][i] += filter(horizontal, row, i, Channels);
    }
    total_ += weight;
  }

  CF_PORTABLE void write(const Plane& plane, int left, int top) const {
    const float scale = 1 / total_;
    CF_UNROLL
    for (int y = 0; y < Side; ++y) {
      std::array<float, kRow> levels;
      CF_UNROLL
      for (int i = 0; i < kRow; ++i) levels[i] = sums_[y][i] * scale;
      if (is_weighted()) {
        CF_UNROLL
        for (int i = 0; i < kRow; i += Channels) {
          unpremultiply<Channels>(&levels[i], weight_channel_, type_of(plane));
        }
      }
      CF_UNROLL
      for (int i = 0; i < kRow; ++i) {
        if (top + y >= plane.height || left + i / Channels >= plane.width) continue;
        plane.row<Sample>(top + y)[left * Channels + i] = nearest_level(levels[i], plane.sample)
                                                          << type_of(plane).shift;
      }
    }
  }

 private:
  static constexpr int kRow = Side * Channels;
  static constexpr int kWindowSide = Side + TapCount - 1;
  static constexpr int kWindowRow = kWindowSide * Channels;

  using Taps = std::array<float, TapCount>;
  using Window = std::array<float, std::size_t{kWindowSide} * kWindowRow>;

  /// Only RGBA and its like, and pairs with alpha, can be.
  [[nodiscard]] CF_PORTABLE bool is_weighted() const {
    return Channels * sizeof(Sample) == 4 && weight_channel_ != kNoChannel;
  }

  CF_PORTABLE static SampleType type_of(const Plane& plane) {
    return sizeof(Sample) == 1 ? SampleType{} : plane.sample;
  }

  CF_PORTABLE static Window read(const Plane& plane, int left, int top) {
    const bool inside = left >= 0 && left + kWindowSide <= plane.width;
    Window window;
    CF_UNROLL
    for (int y = 0; y < kWindowSide; ++y) {
      const Sample* row = plane.row<Sample>(clamp(top + y, 0, plane.height - 1));
      const auto fill = [&](auto index_of) {
        CF_UNROLL
        for (int i = 0; i < kWindowRow; ++i) {
          window[y * kWindowRow + i] = row[index_of(i)] >> type_of(plane).shift;
        }
      };
      if (inside) {
        fill([&](int i) { return left * Channels + i; });
      } else {
        fill([&](int i) {
          return clamp(left + i / Channels, 0, plane.width - 1) * Channels + i % Channels;
        });
      }
    }
    return window;
  }

  /// Keys' kernel, a little sharper than Catmull-Rom, because averaging frames softens them. With
  /// six taps it has one more lobe, and is near Lanczos'.
  CF_PORTABLE static Taps taps(float t, float gain) {
    constexpr float kFirstLobe = TapCount == kCubicTaps ? -0.7F : -1.1F;
    constexpr float kSecondLobe = 0.2F;
    const float u = 1 - t;
    const float outer = kFirstLobe * t * u * gain;
    const float smooth = t * t * (3 - 2 * t) * gain;
    if constexpr (TapCount == kCubicTaps) {
      return {outer * u, gain - smooth - outer * t, smooth - outer * u, outer * t};
    } else {
      const float far = kSecondLobe * t * u * gain;
      return {
          far * u,   outer * u, gain - smooth - outer * t - far * u, smooth - outer * u - far * t,
          outer * t, far * t};
    }
  }

  template <class Values>
  CF_PORTABLE static float filter(const Taps& weights, const Values& values, int first, int step) {
    const auto term = [&](int i) { return weights[i] * values[first + i * step]; };
    const float four = term(0) + term(1) + (term(2) + term(3));
    if constexpr (TapCount == kCubicTaps) {
      return four;
    } else {
      return four + (term(4) + term(5));
    }
  }

  int weight_channel_;
  std::array<std::array<float, kRow>, Side> sums_{};
  float total_ = 0;
};

}  // namespace cudafilters

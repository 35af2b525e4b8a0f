#pragma once

#include <algorithm>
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
    const auto window = read<kWindowSide>(plane, at.x, at.y);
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

  /// The same for a tile that has not moved, which takes no filter.
  CF_PORTABLE void add_in_place(const Plane& plane, int left, int top, float weight) {
    const auto levels = read<Side>(plane, left, top);
    CF_UNROLL
    for (int i = 0; i < Side * kRow; ++i) sums_[i / kRow][i % kRow] += weight * levels[i];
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
      // The stores could change `plane` for all that the compiler knows, so it is read first.
      const SampleType type = type_of(plane);
      const int count = top + y < plane.height ? (plane.width - left) * Channels : 0;
      Sample* row = plane.row<Sample>(std::min(top + y, plane.height - 1)) + left * Channels;
      std::array<Sample, kRow> samples;
      CF_UNROLL
      for (int i = 0; i < kRow; ++i) samples[i] = nearest_level(levels[i], type) << type.shift;
      CF_UNROLL
      for (int i = 0; i < kRow; ++i) {
        if (i < count) row[i] = samples[i];
      }
    }
  }

 private:
  static constexpr int kRow = Side * Channels;
  static constexpr int kWindowSide = Side + TapCount - 1;
  static constexpr int kWindowRow = kWindowSide * Channels;

  using Taps = std::array<float, TapCount>;

  /// Only RGBA and its like, and pairs with alpha, can be.
  [[nodiscard]] CF_PORTABLE bool is_weighted() const {
    return Channels * sizeof(Sample) == 4 && weight_channel_ != kNoChannel;
  }

  CF_PORTABLE static SampleType type_of(const Plane& plane) {
    return sizeof(Sample) == 1 ? SampleType{} : plane.sample;
  }

  /// A square of `Pixels` a side, row by row.
  template <int Pixels>
  [[nodiscard]] CF_PORTABLE auto read(const Plane& plane, int left, int top) const {
    constexpr int kLength = Pixels * Channels;
    const bool inside = left >= 0 && left + Pixels <= plane.width;
    std::array<float, std::size_t{Pixels} * kLength> window;
    CF_UNROLL
    for (int y = 0; y < Pixels; ++y) {
      const Sample* row = plane.row<Sample>(clamp(top + y, 0, plane.height - 1));
      const auto fill = [&](auto index_of) {
        CF_UNROLL
        for (int i = 0; i < kLength; ++i) {
          window[y * kLength + i] = row[index_of(i)] >> type_of(plane).shift;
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
    if (is_weighted()) {
      CF_UNROLL
      for (int i = 0; i < Pixels * kLength; i += Channels) {
        premultiply<Channels>(&window[i], weight_channel_, type_of(plane));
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

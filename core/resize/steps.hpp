// The per-pixel steps around the resampling: borders, rotations and conversions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/color/color.hpp"
#include "core/resize/placement.hpp"

namespace cudafilters {

/// Fills a grid that leaps over `gap`: over its columns, and over its rows.
struct FillBeside {
  FillPixel fill;
  Rect gap;

  CF_PORTABLE void operator()(int x, int y) const {
    fill(x < gap.x ? x : x + gap.width, y < gap.y ? y : y + gap.height);
  }
};

/// One channel of a plane in any orientation, which is a matter of two signed strides.
struct RotatedView {
  static RotatedView of(const Plane& plane, Orientation orientation, int channel = 0) {
    const Size size = orientation.rotate(plane.size());
    RotatedView view{plane.data + std::ptrdiff_t{channel} * plane.sample.bytes, plane.pixel_bytes(),
                     plane.stride};
    if (orientation.transposed) std::swap(view.horizontal, view.vertical);
    view.origin = view.at(orientation.reverses_x ? size.width - 1 : 0,
                          orientation.reverses_y ? size.height - 1 : 0);
    if (orientation.reverses_x) view.horizontal = -view.horizontal;
    if (orientation.reverses_y) view.vertical = -view.vertical;
    return view;
  }

  [[nodiscard]] CF_PORTABLE std::byte* at(int x, int y) const {
    return origin + (x * horizontal + y * vertical);
  }

  std::byte* origin;
  std::ptrdiff_t horizontal;
  std::ptrdiff_t vertical;
};

/// A cell is a short column of the target. Neighbouring cells write neighbouring pixels, and in a
/// transpose each reads neighbouring pixels, so that neither side wastes what it fetches.
inline constexpr int kRotationRows = 8;

inline Size rotation_grid(Size target) {
  return {target.width, ceil_div(target.height, kRotationRows)};
}

/// `Pixel` is a whole pixel, as aligned as both planes allow.
template <class Pixel>
struct MoveColumn {
  RotatedView source;
  Plane target;

  CF_PORTABLE void operator()(int x, int cell) const {
    // All loads come first, so that none waits for a store that might alias it.
    std::array<Pixel, kRotationRows> pixels;
    const int top = cell * kRotationRows;
    CF_UNROLL
    for (int i = 0; i < kRotationRows; ++i) {
      pixels[i] =
          *reinterpret_cast<const Pixel*>(source.at(x, clamp(top + i, 0, target.height - 1)));
    }
    CF_UNROLL
    for (int i = 0; i < kRotationRows; ++i) {
      if (top + i < target.height) target.row<Pixel>(top + i)[x] = pixels[i];
    }
  }
};

/// A `Conversion` between views of one size. Its targets have 8 bits.
struct ConvertPixel {
  struct Input {
    RotatedView view;
    SampleType sample;

    CF_PORTABLE float operator()(int x, int y) const {
      const std::byte* stored = view.at(x, y);
      if (sample.bytes == kWideSample.bytes) return *reinterpret_cast<const float*>(stored);
      if (sample.bytes == 1) return *reinterpret_cast<const std::uint8_t*>(stored);
      return static_cast<float>(*reinterpret_cast<const std::uint16_t*>(stored) >> sample.shift);
    }
  };

  struct Output {
    RotatedView view;
    std::array<float, kMaxChannels> weights;
    float offset;
  };

  std::array<Input, kMaxChannels> inputs;
  std::array<Output, kMaxChannels> outputs;
  int input_count;
  int output_count;

  CF_PORTABLE void operator()(int x, int y) const {
    std::array<float, kMaxChannels> levels{};
    CF_UNROLL
    for (int k = 0; k < kMaxChannels; ++k) {
      if (k < input_count) levels[k] = inputs[k](x, y);
    }
    CF_UNROLL
    for (int i = 0; i < kMaxChannels; ++i) {
      if (i >= output_count) break;
      float sum = outputs[i].offset;
      CF_UNROLL
      for (int k = 0; k < kMaxChannels; ++k) sum += outputs[i].weights[k] * levels[k];
      *outputs[i].view.at(x, y) = static_cast<std::byte>(nearest_level(sum, SampleType{}));
    }
  }
};

}  // namespace cudafilters

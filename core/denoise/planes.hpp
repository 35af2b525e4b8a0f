// A picture's colours as the denoiser keeps them, whatever the format.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/dct/opponent.hpp"
#include "core/dct/transform.hpp"
#include "core/memory/block_pool.hpp"

namespace cudafilters {

/// A plane with a border, so that any block that touches the picture lies within it.
template <class T>
struct Bordered {
  static constexpr int kBorder = kDctSide;

  T* origin = nullptr;  ///< The picture's first cell.
  int stride = 0;

  CF_PORTABLE T& operator()(int x, int y) const { return origin[y * stride + x]; }
};

/// The shapes of a picture's planes of colour.
struct ColorLayout {
  /// `depth` is the `significant_depth` of the picture.
  ColorLayout(const Picture& picture, int depth);
  ColorLayout() = default;

  [[nodiscard]] ColorLayout halved() const;

  /// Of the range of 16 bits.
  [[nodiscard]] float filled_share() const { return static_cast<float>(1 << bits) * 0x1p-16F; }

  /// Rows are whole sectors of memory.
  [[nodiscard]] Size with_border(int plane) const;

  [[nodiscard]] std::size_t cell_count() const { return offset_of(count); }
  [[nodiscard]] std::size_t offset_of(int plane) const;

  int count = 0;
  int bits = 16;  ///< Those that the levels fill.
  std::array<Size, kColors> sizes{};
  std::array<Subsampling, kColors> subsampling{};

  /// What white noise of one 8-bit level in the picture amounts to in each plane.
  PerColor noise_gains{};
};

template <class T>
struct ColorPlanes {
  ColorLayout layout;
  T* cells = nullptr;

  [[nodiscard]] Bordered<T> operator[](int plane) const {
    constexpr std::ptrdiff_t kBorder = Bordered<T>::kBorder;
    const int stride = layout.with_border(plane).width;
    return {cells + layout.offset_of(plane) + kBorder * stride + kBorder, stride};
  }
};

template <class T>
Leased<ColorPlanes<T>> lease_planes(BlockPool& memory, const ColorLayout& layout) {
  const Lease<T> cells = memory.lease<T>(layout.cell_count());
  return {{layout, cells.get()}, cells};
}

/// Levels that fill 16 bits. The picture is reflected into the border.
using Colors = ColorPlanes<std::uint16_t>;

/// From 0 to 255, for a level of the first plane.
CF_PORTABLE std::uint8_t shade_of(int level, int bits) {
  return static_cast<std::uint8_t>(std::min(level >> (bits - 8), 255));
}

/// The first plane, for the optical flow.
Plane brightness_of(const Colors& colors);

/// What the blocks over a pixel take for its noise. Both sums are one word, for one atomic add.
struct alignas(8) NoiseSum {
  std::uint32_t weight;
  std::int32_t weighted;  ///< In `kStepsPerSigma` of the frame's noise level.

  static constexpr float kStepsPerSigma = 8;

  [[nodiscard]] CF_PORTABLE float mean(float sigma) const {
    if (weight == 0) return 0;
    return static_cast<float>(weighted) * (sigma / kStepsPerSigma) / static_cast<float>(weight);
  }
};

/// One plane of a `NoiseEstimate`.
struct PlaneEstimate {
  Bordered<NoiseSum> sums;
  float sigma;

  CF_PORTABLE float operator()(int x, int y) const { return NoiseSum(sums(x, y)).mean(sigma); }

  /// `sigma` is not 0.
  CF_PORTABLE void add(int x, int y, float noise) const {
    // Only so that the conversion is defined.
    constexpr float kMost = 0x1p29F;
    NoiseSum sum = sums(x, y);
    const float added = noise * (NoiseSum::kStepsPerSigma / sigma) * static_cast<float>(sum.weight);
    sum.weighted =
        static_cast<std::int32_t>(clamp(static_cast<float>(sum.weighted) + added, -kMost, kMost));
    sums(x, y) = sum;
  }
};

/// The noise that is being found in a frame.
struct NoiseEstimate {
  ColorPlanes<NoiseSum> sums;
  PerColor sigmas{};  ///< In the levels of `Colors`.

  [[nodiscard]] PlaneEstimate operator[](int plane) const { return {sums[plane], sigmas[plane]}; }
};

}  // namespace cudafilters

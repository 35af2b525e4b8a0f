// What becomes of the resampled levels of a tensor.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "core/tensor/plan.hpp"
#include "core/util/rough.hpp"

namespace cudafilters {

/// The nearest IEEE binary16, ties to even. Not every supported compiler has such a type.
CF_PORTABLE std::uint16_t half_bits(float value) {
  constexpr int kDroppedBits = 13;
  constexpr std::uint32_t kExponentMask = 0x7F800000;
  const float size = clamp(std::abs(value), 0.0F, 0x1p16F);
  // On top of this power of two, a float's last bit is worth as much as the half's.
  const std::uint32_t base =
      std::bit_cast<std::uint32_t>(clamp(size, 0x1p-14F, 0x1p16F) * 0x1p13F) & kExponentMask;
  const std::uint32_t steps =
      std::bit_cast<std::uint32_t>(size + std::bit_cast<float>(base)) - base;
  const std::uint32_t exponent = (base - std::bit_cast<std::uint32_t>(0.5F)) >> kDroppedBits;
  return static_cast<std::uint16_t>((value < 0 ? 0x8000U : 0U) | (exponent + steps));
}

/// The arithmetic of `LightMap` on one pixel.
struct PixelMath {
  using Real = float;

  CF_PORTABLE static float fma(float a, float b, float c) { return rough_multiply_add(a, b, c); }
  CF_PORTABLE static float min(float a, float b) { return lesser(a, b); }
  CF_PORTABLE static float max(float a, float b) { return a > b ? a : b; }
  CF_PORTABLE static float saturate(float value) {
#ifdef __CUDA_ARCH__
    return __saturatef(value);
#else
    return clamp(value, 0.0F, 1.0F);
#endif
  }
  CF_PORTABLE static float root(float value) { return rough_root(value); }
  CF_PORTABLE static float reciprocal(float value) { return rough_reciprocal(value); }

  CF_PORTABLE static float look_up(const CurvePiece* curve, float at) {
    const CurvePiece piece = curve[static_cast<int>(at * kCurvePieces)];
    return piece.slope * at + piece.intercept;
  }
};

/// A plan with its memory, as a kernel takes it.
struct TensorTask {
  static constexpr int kMostSources = 3;

  /// Three channels of some pixels below each other.
  template <std::size_t Rows>
  using Column = std::array<std::array<float, Rows>, 3>;

  /// `curves` are those of the plan's light, where the backend can read them.
  TensorTask(const Picture& source, std::byte* tensor, const TensorPlan& plan,
             const CurvePiece* curves)
      : source_count(static_cast<int>(plan.conversion.sources.size())),
        map(plan.conversion.map),
        light(plan.conversion.light ? plan.conversion.light->map : LightMap{}),
        coding(plan.conversion.coding),
        normalization(plan.normalization),
        shape(plan.shape),
        target(tensor) {
    light.curves = curves;
    Affine& last = curves != nullptr ? coding : map;
    for (int k = 0; k < 3; ++k) {
      last.offsets[k] /= 255;
      for (float& weight : last.weights[k]) weight /= 255;
    }
    for (int k = 0; k < source_count; ++k) {
      const int plane = plan.conversion.sources[k];
      sources[k] = source.planes[plane];
      grids[k] = source.format->planes[plane].subsampling == Subsampling{} ? 0 : 1;
    }
  }

  /// From 0 to 1. `mixed` has had the weights of `map`, but not its offsets.
  template <std::size_t Rows>
  [[nodiscard]] CF_PORTABLE Column<Rows> shares_of(Column<Rows> mixed) const {
    if (light.curves == nullptr) {
      CF_UNROLL
      for (std::size_t i = 0; i < 3 * Rows; ++i) {
        float& value = mixed[i / Rows][i % Rows];
        value = PixelMath::saturate(value + map.offsets[i / Rows]);
      }
      return mixed;
    }
    CF_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      std::array<float, 3> pixel{mixed[0][i] + map.offsets[0], mixed[1][i] + map.offsets[1],
                                 mixed[2][i] + map.offsets[2]};
      light.apply<PixelMath>(pixel, 1.0F);
      CF_UNROLL
      for (int k = 0; k < 3; ++k) {
        const auto& weights = coding.weights[k];
        mixed[k][i] =
            PixelMath::saturate(coding.offsets[k] + weights[0] * pixel[0] + weights[1] * pixel[1] +
                                weights[2] * pixel[2] + weights[3]);
      }
    }
    return mixed;
  }

  /// Leaves out the rows below the item.
  template <std::size_t Rows>
  CF_PORTABLE void store(int item, int x, int top, const Column<Rows>& shares) const {
    if (shape.type == TensorType::Float32) {
      store_as<float>(item, x, top, shares);
    } else if (shape.type == TensorType::Float16) {
      store_as<std::uint16_t>(item, x, top, shares);
    } else {
      store_as<std::uint8_t>(item, x, top, shares);
    }
  }

  /// As in `Conversion`, the channels of source k are the inputs from k on.
  std::array<Plane, kMostSources> sources{};
  std::array<int, kMostSources> grids{};
  int source_count;
  Affine map;
  LightMap light;
  Affine coding;
  Normalization normalization;
  TensorShape shape;
  std::byte* target;

 private:
  template <class Value, std::size_t Rows>
  CF_PORTABLE void store_as(int item, int x, int top, const Column<Rows>& shares) const {
    const bool is_planar = shape.layout == TensorLayout::Chw;
    const std::ptrdiff_t pixel_step = is_planar ? 1 : shape.channel_count();
    const std::ptrdiff_t row_step = shape.size.width * pixel_step;
    const std::ptrdiff_t channel_step = is_planar ? shape.size.area() : 1;
    Value* const first = reinterpret_cast<Value*>(target) + item * shape.values() +
                         (top * row_step + x * pixel_step);
    const int rows = shape.size.height - top;
    CF_UNROLL
    for (int channel = 0; channel < 3; ++channel) {
      if (channel == shape.channel_count()) return;
      Value* place = first + channel * channel_step;
      CF_UNROLL
      for (int i = 0; i < int{Rows}; ++i, place += row_step) {
        const float value = rough_multiply_add(shares[channel][i], normalization.gain[channel],
                                               normalization.offset[channel]);
        if (i < rows) *place = static_cast<Value>(sizeof(Value) == 2 ? half_bits(value) : value);
      }
    }
  }
};

}  // namespace cudafilters

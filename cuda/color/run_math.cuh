// The arithmetic of `LightMap` on all pixels of a run at once. They then share each branch, and
// their look-ups overlap.
#pragma once

#include <array>

#include "core/util/rough.hpp"
#include "cuda/color/runs.cuh"

namespace cudafilters::cuda {

struct RunOfFloats {
  RunOfFloats() = default;
  __device__ explicit RunOfFloats(const std::array<float, kRunPixels>& run) : values(run) {}
  __device__ explicit RunOfFloats(float value) {
#pragma unroll
    for (float& own : values) own = value;
  }

  std::array<float, kRunPixels> values;
};

template <class Function, class... Operands>
__device__ RunOfFloats each(const Function& function, const Operands&... operands) {
  RunOfFloats result;
#pragma unroll
  for (int i = 0; i < kRunPixels; ++i) result.values[i] = function(operands.values[i]...);
  return result;
}

__device__ inline RunOfFloats operator*(const RunOfFloats& a, const RunOfFloats& b) {
  return each([](float x, float y) { return x * y; }, a, b);
}

__device__ inline RunOfFloats operator-(const RunOfFloats& a, const RunOfFloats& b) {
  return each([](float x, float y) { return x - y; }, a, b);
}

struct RunMath {
  using Real = RunOfFloats;

  __device__ static Real fma(const Real& a, const Real& b, const Real& c) {
    return each([](float x, float y, float z) { return fmaf(x, y, z); }, a, b, c);
  }
  __device__ static Real min(const Real& a, const Real& b) {
    return each([](float x, float y) { return fminf(x, y); }, a, b);
  }
  __device__ static Real max(const Real& a, const Real& b) {
    return each([](float x, float y) { return fmaxf(x, y); }, a, b);
  }
  __device__ static Real saturate(const Real& value) {
    return each([](float x) { return __saturatef(x); }, value);
  }
  __device__ static Real root(const Real& value) {
    return each([](float x) { return rough_root(x); }, value);
  }
  __device__ static Real reciprocal(const Real& value) {
    return each([](float x) { return rough_reciprocal(x); }, value);
  }

  __device__ static Real power(const Real& base, float exponent) {
    const auto raise = [exponent](float x) {
      asm("lg2.approx.ftz.f32 %0, %0; mul.f32 %0, %0, %1; ex2.approx.ftz.f32 %0, %0;"
          : "+f"(x)
          : "f"(exponent));
      return x;
    };
    return each(raise, base);
  }

  // Rounded down on top of 2^23, the piece's number is the low bits.
  __device__ static Real look_up(const CurvePiece* curve, const Real& at) {
    const auto on_curve = [curve](float x) {
      const unsigned index = __float_as_uint(__fmaf_rd(x, kCurvePieces, 0x1p23F)) & 0xFFFFU;
      const float2 piece = __ldg(reinterpret_cast<const float2*>(curve) + index);
      return fmaf(piece.y, x, piece.x);
    };
    return each(on_curve, at);
  }
};

}  // namespace cudafilters::cuda

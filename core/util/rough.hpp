// Floats that may be off by 2^-23 of their value. On the GPU each is then one instruction.
#pragma once

#include <cmath>

#include "core/util/portable.hpp"

namespace cudafilters {

CF_PORTABLE float rough_reciprocal(float value) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return 1 / value;
#endif
}

CF_PORTABLE float rough_root(float value) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return std::sqrt(value);
#endif
}

/// Only the GPU leaves out the rounding of the product.
CF_PORTABLE float rough_multiply_add(float a, float b, float c) {
#ifdef __CUDA_ARCH__
  return fmaf(a, b, c);
#else
  return a * b + c;
#endif
}

}  // namespace cudafilters

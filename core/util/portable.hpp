// Marks the per-pixel maths that both backends compile.
#pragma once

#ifdef __CUDACC__
#define CF_PORTABLE __host__ __device__ __forceinline__
#else
#define CF_PORTABLE inline
#endif

// Loops over register arrays must unroll on the GPU, or the array moves to local memory.
#ifdef __CUDA_ARCH__
#define CF_UNROLL _Pragma("unroll")
#else
#define CF_UNROLL
#endif

// For a loop that would gain only size.
#ifdef __CUDA_ARCH__
#define CF_KEEP_LOOP _Pragma("unroll 1")
#else
#define CF_KEEP_LOOP
#endif

// Lets a loop over many pointers become vector code without proof that they point apart.
#ifdef __clang__
#define CF_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define CF_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

// The same for loops that the CPU should vectorise, which GCC does badly once it has unrolled them.
#ifdef __CUDACC__
#define CF_VECTORIZE CF_UNROLL
#else
#define CF_VECTORIZE _Pragma("GCC unroll 1")
#endif

namespace cudafilters {

template <class Integer>
CF_PORTABLE constexpr Integer ceil_div(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
CF_PORTABLE constexpr Integer round_up(Integer value, Integer multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// std::clamp by value: device code cannot take a reference to a host constant.
template <class Number>
CF_PORTABLE constexpr Number clamp(Number value, Number low, Number high) {
  const Number raised = value > low ? value : low;
  return raised < high ? raised : high;
}

/// One instruction on either backend, since it promises nothing for NaN.
CF_PORTABLE float lesser(float a, float b) {
#ifdef __CUDA_ARCH__
  return fminf(a, b);
#else
  return a < b ? a : b;
#endif
}

}  // namespace cudafilters

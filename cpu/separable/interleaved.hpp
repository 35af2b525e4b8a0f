// SIMD loops on interleaved rows: the first sample of each of several rows, then the second, and so
// on.
#pragma once

#include <array>
#include <span>

namespace cudafilters::cpu {

/// As many floats as the narrowest vector holds.
inline constexpr int kInterleavedRows = 4;

using InterleavedRows = std::array<float*, kInterleavedRows>;

/// `count` is the samples of one row.
void interleave(const InterleavedRows& rows, float* interleaved, int count);
void deinterleave(const float* interleaved, const InterleavedRows& rows, int count);

/// What one interleaved pixel is made of.
struct Window {
  const float* pixels;
  const float* weights;
};

/// Independent sums hide the latency of the multiply-add.
inline constexpr int kWindowsAtOnce = 4;

/// Writes a pixel for each window. Their number is a multiple of `kWindowsAtOnce`.
void sum_windows(std::span<const Window> windows, int taps, int channels, float* target);

}  // namespace cudafilters::cpu

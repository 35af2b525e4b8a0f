// SIMD loops on woven rows: the first sample of each of several rows, then the second, and so on.
#pragma once

#include <array>
#include <span>

namespace cudafilters::cpu {

/// As many floats as the narrowest vector holds.
inline constexpr int kWovenRows = 4;

using WovenRows = std::array<float*, kWovenRows>;

/// `count` is the samples of one row.
void weave(const WovenRows& rows, float* woven, int count);
void unweave(const float* woven, const WovenRows& rows, int count);

/// What one woven pixel is made of.
struct Window {
  const float* pixels;
  const float* weights;
};

/// Independent sums hide the latency of the multiply-add.
inline constexpr int kWindowsAtOnce = 4;

/// Writes a pixel for each window. Their number is a multiple of `kWindowsAtOnce`.
void sum_windows(std::span<const Window> windows, int taps, int channels, float* target);

}  // namespace cudafilters::cpu

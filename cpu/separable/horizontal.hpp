// The two ways to filter along rows. Each takes `kRows` rows of floats at a time.
#pragma once

#include <oneapi/tbb/cache_aligned_allocator.h>

#include <array>
#include <cstddef>
#include <vector>

#include "core/separable/taps.hpp"
#include "core/util/immovable.hpp"
#include "cpu/separable/interleaved.hpp"

namespace cudafilters::cpu {

/// A vector that straddles two cache lines costs two accesses.
using Floats = std::vector<float, tbb::cache_aligned_allocator<float>>;

/// A row of pixels with margins that hold the border, so that no tap tests for it.
class PaddedRow : Immovable {
 public:
  PaddedRow(const TapTable& taps, int floats_per_pixel);

  float* pixel(int x) { return floats_.data() + (before_ + x) * floats_per_pixel_; }
  void fill_margins();

 private:
  TapShape shape_;
  std::ptrdiff_t floats_per_pixel_;
  int before_;
  int after_;
  Floats floats_;
};

/// Every output has the same weights, so the result is a sum of shifted rows.
class HorizontalFir {
 public:
  static constexpr int kRows = 1;

  HorizontalFir(const Taps& taps, int channels);

  float* input(int /*row*/) { return padded_.pixel(0); }
  void run();
  const float* output(int /*row*/) { return output_.empty() ? input(0) : output_.data(); }

 private:
  TapTable taps_;
  PaddedRow padded_;
  std::vector<const std::byte*> shifted_rows_;
  Floats output_;  ///< Empty if the taps change nothing.
};

/// Neighbouring outputs have weights of their own, so a vector holds one sample of several rows.
class HorizontalResampler {
 public:
  static constexpr int kRows = kInterleavedRows;

  HorizontalResampler(const Taps& taps, int channels);

  float* input(int row) { return rows_[row].data(); }
  void run();
  const float* output(int row) { return rows_[row].data(); }

 private:
  TapShape shape_;
  int channels_;
  std::array<Floats, kRows> rows_;
  PaddedRow interleaved_input_;
  std::vector<Window> windows_;
  Floats interleaved_output_;
};

}  // namespace cudafilters::cpu

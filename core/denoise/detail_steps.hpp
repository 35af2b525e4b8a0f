// A faint pattern that one frame alone has is too weak for any one stack, and ends up in the noise.
// Over many blocks it shows there as a frequency with too much power, and is taken out again.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/denoise/noise_curve.hpp"
#include "core/denoise/planes.hpp"

namespace cudafilters {

/// The noise that was found in a plane, in blocks that do not overlap.
struct NoiseBlocks {
  PlaneEstimate noise;
  Size size;

  /// By horizontal and then vertical frequency. Beyond the plane there is none.
  [[nodiscard]] CF_PORTABLE DctBlock<float> transformed(int column, int row) const {
    DctBlock<float> rows;
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      CF_UNROLL
      for (int x = 0; x < kDctSide; ++x) {
        const float value = noise(column * kDctSide + x, row * kDctSide + y);
        rows[y][x] = contains(column * kDctSide + x, row * kDctSide + y) ? value : 0;
      }
      rows[y] = dct_forward(rows[y]);
    }
    DctBlock<float> columns;
    CF_UNROLL
    for (int u = 0; u < kDctSide; ++u) columns[u] = dct_forward(column_of(rows, u));
    return columns;
  }

  [[nodiscard]] CF_PORTABLE bool contains(int x, int y) const {
    return x < size.width && y < size.height;
  }
};

/// The power of each of a block's frequencies, over what its noise should have.
struct alignas(16) Spectrum {
  static constexpr float kStepsPerVariance = 8;

  std::array<std::uint8_t, kDctArea> steps;
};

struct MeasureSpectrum {
  NoiseBlocks blocks;
  Bordered<std::uint16_t> noisy;
  int bits;
  NoiseCurve expected;
  DctBlock<float> powers;  ///< What noise with a variance of 1 gives each coefficient.
  Grid<Spectrum> spectra;

  CF_PORTABLE void operator()(int column, int row) const {
    int sum = 0;
    CF_UNROLL
    for (int i = 0; i < kDctArea / 4; ++i) {
      sum += noisy(column * kDctSide + i % 4 * 2, row * kDctSide + i / 4 * 2);
    }
    const float variance = expected.variance_at(shade_of(sum / (kDctArea / 4), bits));
    const DctBlock<float> coefficients = blocks.transformed(column, row);
    Spectrum spectrum;
    CF_UNROLL
    for (int i = 0; i < kDctArea; ++i) {
      const int u = i / kDctSide;
      const int v = i % kDctSide;
      const float power = squared(coefficients[u][v]) / (powers[u][v] * variance);
      spectrum.steps[i] =
          static_cast<std::uint8_t>(lesser(power * Spectrum::kStepsPerVariance + 0.5F, 255));
    }
    spectra(column, row) = spectrum;
  }
};

struct RestoreDetail {
  NoiseBlocks blocks;
  Grid<Spectrum> spectra;
  DctBlock<float> gains;  ///< What the inverse transform lacks.

  CF_PORTABLE void operator()(int column, int row) const {
    constexpr int kSide = 5;
    std::array<std::uint16_t, kDctArea> totals{};
    CF_KEEP_LOOP
    for (int j = 0; j < kSide * kSide; ++j) {
      const int x = column + j % kSide - kSide / 2;
      const int y = row + j / kSide - kSide / 2;
      // A block that counted twice would look like a pattern.
      if (!spectra.contains(x, y)) continue;
      const Spectrum spectrum = spectra(x, y);
      CF_VECTORIZE
      for (int i = 0; i < kDctArea; ++i) totals[i] += spectrum.steps[i];
    }
    // The mean is left to core/denoise/drift_steps.hpp.
    totals[0] = 0;
    // Noise alone reaches this about once in a thousand times.
    constexpr float kOfNoise = Spectrum::kStepsPerVariance * kSide * kSide;
    constexpr auto kTooMuch = static_cast<int>(1.85F * kOfNoise);
    bool has_detail = false;
    CF_VECTORIZE
    for (int i = 0; i < kDctArea; ++i) has_detail |= totals[i] > kTooMuch;
    if (!has_detail) return;

    DctBlock<float> columns = blocks.transformed(column, row);
    CF_UNROLL
    for (int u = 0; u < kDctSide; ++u) {
      CF_UNROLL
      for (int v = 0; v < kDctSide; ++v) {
        const int total = totals[u * kDctSide + v];
        const float share = total > kTooMuch ? 1 - kOfNoise / static_cast<float>(total) : 0;
        columns[u][v] *= share * gains[u][v];
      }
      columns[u] = dct_inverse(columns[u]);
    }
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      const DctRow<float> detail = dct_inverse(column_of(columns, y));
      CF_UNROLL
      for (int x = 0; x < kDctSide; ++x) {
        blocks.noise.add(column * kDctSide + x, row * kDctSide + y, -detail[x]);
      }
    }
  }
};

}  // namespace cudafilters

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
    const int left = column * kDctSide;
    const int top = row * kDctSide;
    DctBlock<float> rows;
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      // A division would keep each read from starting before it has ended.
      const auto sums = *reinterpret_cast<const SumsInRow*>(&noise.sums(left, top + y));
      CF_UNROLL
      for (int x = 0; x < kDctSide; ++x) {
        const bool is_inside = left + x < size.width && top + y < size.height;
        rows[y][x] = is_inside ? sums.cells[x].mean(noise.sigma) : 0;
      }
      rows[y] = dct_forward(rows[y]);
    }
    DctBlock<float> columns;
    CF_UNROLL
    for (int u = 0; u < kDctSide; ++u) columns[u] = dct_forward(column_of(rows, u));
    return columns;
  }

 private:
  struct alignas(16) SumsInRow {
    DctRow<NoiseSum> cells;
  };
};

/// The power of each of a block's frequencies, over what its noise should have.
struct alignas(16) Spectrum {
  static constexpr float kStepsPerVariance = 8;

  /// A byte for each. As words, a GPU reads them sixteen at a time.
  std::array<std::uint32_t, kDctArea / 4> words;
};

/// The sum of up to 256 spectra, with two frequencies in each word.
class SpectrumSum {
 public:
  CF_PORTABLE void add(const Spectrum& spectrum) {
    constexpr std::uint32_t kEvenBytes = 0x00FF00FF;
    CF_VECTORIZE
    for (int i = 0; i < kDctArea / 4; ++i) {
      halves_[0][i] += spectrum.words[i] & kEvenBytes;
      halves_[1][i] += spectrum.words[i] >> 8 & kEvenBytes;
    }
  }

  CF_PORTABLE int operator[](int i) const {
    return static_cast<int>(halves_[i % 2][i / 4] >> (i / 2 % 2 * 16) & 0xFFFF);
  }

 private:
  std::array<std::array<std::uint32_t, kDctArea / 4>, 2> halves_{};
};

struct MeasureSpectrum {
  NoiseBlocks blocks;
  Bordered<std::uint16_t> noisy;
  int bits;
  NoiseCurve expected;
  DctBlock<float> to_variances;  ///< From the square of each coefficient.
  Grid<Spectrum> spectra;

  CF_PORTABLE void operator()(int column, int row) const {
    int sum = 0;
    CF_UNROLL
    for (int i = 0; i < kDctArea / 4; ++i) {
      sum += noisy(column * kDctSide + i % 4 * 2, row * kDctSide + i / 4 * 2);
    }
    const float to_steps =
        Spectrum::kStepsPerVariance / expected.variance_at(shade_of(sum / (kDctArea / 4), bits));
    const DctBlock<float> coefficients = blocks.transformed(column, row);
    Spectrum spectrum{};
    CF_UNROLL
    for (int i = 0; i < kDctArea; ++i) {
      const int u = i / kDctSide;
      const int v = i % kDctSide;
      const float power = squared(coefficients[u][v]) * to_variances[u][v];
      spectrum.words[i / 4] |= static_cast<std::uint32_t>(lesser(power * to_steps + 0.5F, 255))
                               << (i % 4 * 8);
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
    SpectrumSum totals;
    CF_KEEP_LOOP
    for (int j = 0; j < kSide * kSide; ++j) {
      const int x = column + j % kSide - kSide / 2;
      const int y = row + j / kSide - kSide / 2;
      // A block that counted twice would look like a pattern.
      if (spectra.contains(x, y)) totals.add(Spectrum(spectra(x, y)));
    }
    // Noise alone reaches this about once in a thousand times.
    constexpr float kOfNoise = Spectrum::kStepsPerVariance * kSide * kSide;
    constexpr auto kTooMuch = static_cast<int>(1.85F * kOfNoise);
    bool has_detail = false;
    // The mean is left to core/denoise/drift_steps.hpp.
    CF_UNROLL
    for (int i = 1; i < kDctArea; ++i) has_detail |= totals[i] > kTooMuch;
    if (!has_detail) return;

    DctBlock<float> columns = blocks.transformed(column, row);
    CF_UNROLL
    for (int u = 0; u < kDctSide; ++u) {
      CF_UNROLL
      for (int v = 0; v < kDctSide; ++v) {
        const int total = u + v > 0 ? totals[u * kDctSide + v] : 0;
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

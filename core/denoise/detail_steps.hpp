// Where a frame differs faintly from the others, no one stack notices, and the difference ends up
// in the residual. Over several blocks it shows there, and is taken out again:
//
// - Detail that the other frames have less of goes with the same frequency of the result.
// - An edge that they have elsewhere goes with the result's gradient.
// - A pattern that they lack altogether is a frequency with too much power.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "core/denoise/fit.hpp"
#include "core/denoise/noise_curve.hpp"
#include "core/denoise/residual.hpp"

namespace cudafilters {

/// A block's coefficients in steps of their noise's deviation, by horizontal frequency.
struct alignas(16) Spectrum {
  static constexpr float kStepsPerSigma = 16;

  using Bytes = DctRow<std::int8_t>;

  [[nodiscard]] CF_PORTABLE Bytes get(int u) const { return std::bit_cast<Bytes>(words[u]); }
  CF_PORTABLE void set(int u, const Bytes& bytes) {
    words[u] = std::bit_cast<std::uint64_t>(bytes);
  }

  /// A GPU would read bytes one at a time.
  DctRow<std::uint64_t> words;
};

struct BlockDetail {
  Spectrum residual;
  Spectrum result;   ///< Clipped, since a stack takes little from strong coefficients.
  Pair<Fit> shifts;  ///< To the horizontal gradient, and to the vertical.
};

/// The blocks of a plane, which do not overlap.
struct ResidualBlocks {
  Bordered<std::uint16_t> noisy;
  PlaneResidual residual;
  int bits;
  NoiseCurve noise;

  /// By row and then column, in deviations of the block's noise.
  struct Block {
    DctBlock<float> residual;
    DctBlock<float> result;
    float sigma;
  };

  CF_PORTABLE Block operator()(int column, int row) const {
    DctRow<BlockRow<std::uint16_t>> levels;
    DctRow<BlockRow<std::int16_t>> steps;
    int sum = 0;
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      levels[y] = BlockRow<std::uint16_t>::at(noisy, column * kDctSide, row * kDctSide + y);
      steps[y] = BlockRow<std::int16_t>::at(residual.steps, column * kDctSide, row * kDctSide + y);
      CF_UNROLL
      for (int x = 0; x < kDctSide; ++x) sum += levels[y].cells[x];
    }
    Block block;
    block.sigma = std::sqrt(noise.variance_at(shade_of(sum / kDctArea, bits)));
    const float per_level = 1 / block.sigma;
    const float per_step = residual.step() * per_level;
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      CF_UNROLL
      for (int x = 0; x < kDctSide; ++x) {
        block.residual[y][x] = static_cast<float>(steps[y].cells[x]) * per_step;
        block.result[y][x] =
            static_cast<float>(levels[y].cells[x]) * per_level - block.residual[y][x];
      }
    }
    return block;
  }
};

struct MeasureDetail {
  ResidualBlocks blocks;
  DctBlock<float> to_steps;  ///< From each coefficient of the unscaled transform.
  Grid<BlockDetail> details;

  CF_PORTABLE void operator()(int column, int row) const {
    ResidualBlocks::Block block = blocks(column, row);
    BlockDetail& detail = details(column, row);
    detail.shifts = fit_shift(block.residual, block.result);
    detail.residual = spectrum_of(block.residual, 8);
    detail.result = spectrum_of(block.result, 2);
  }

 private:
  /// Without the mean, which is left to core/denoise/drift_steps.hpp.
  CF_PORTABLE Spectrum spectrum_of(DctBlock<float>& block, float most_sigmas) const {
    const float most = most_sigmas * Spectrum::kStepsPerSigma;
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) block[y] = dct_forward(block[y]);
    Spectrum spectrum;
    CF_UNROLL
    for (int u = 0; u < kDctSide; ++u) {
      const DctRow<float> column = dct_forward(column_of(block, u));
      Spectrum::Bytes bytes{};
      CF_UNROLL
      for (int v = u == 0 ? 1 : 0; v < kDctSide; ++v) {
        bytes[v] = saturated<std::int8_t>(clamp(column[v] * to_steps[u][v], -most, most));
      }
      spectrum.set(u, bytes);
    }
    return spectrum;
  }
};

/// Finds what is picture in a block's residual, for one horizontal frequency in each cell.
struct WeighDetail {
  Grid<BlockDetail> details;
  float weakness;  ///< Of the noise.
  Grid<Spectrum> lost;

  CF_PORTABLE void operator()(int cell, int row) const {
    const int column = cell / kDctSide;
    const int u = cell % kDctSide;
    const Sums sums = sums_round(column, row, u);
    const Spectrum::Bytes residual = details(column, row).residual.get(u);
    const Spectrum::Bytes result = details(column, row).result.get(u);
    Spectrum::Bytes bytes;
    CF_UNROLL
    for (int v = 0; v < kDctSide; ++v) {
      const auto in_variances = [](int sum) {
        return static_cast<float>(sum) * (1 / squared(Spectrum::kStepsPerSigma));
      };
      // Noise alone reaches this about once in a thousand times.
      constexpr float kTooMuch = 1.65F;
      // The noise that the result has kept goes with the residual too.
      constexpr float kKeptNoise = 1;
      const float power = in_variances(sums.powers[v]) * (1.0F / (kSide * kSide));
      const Fit fit{in_variances(std::max(sums.products[v], 0)),
                    in_variances(sums.energies[v]) + kKeptNoise};
      const float faded = fit.amount(mix(1.65F, 1.4F, weakness)) * static_cast<float>(result[v]);
      const float share = power > kTooMuch ? 1 - 1 / power : 0;
      bytes[v] = saturated<std::int8_t>(mix(faded, static_cast<float>(residual[v]), share));
    }
    lost(column, row).set(u, bytes);
  }

 private:
  static constexpr int kSide = 5;

  /// The powers are over 5x5 blocks, and the fit over 3x3.
  struct Sums {
    DctRow<int> powers{};
    DctRow<int> products{};
    DctRow<int> energies{};
  };

  [[nodiscard]] CF_PORTABLE Sums sums_round(int column, int row, int u) const {
    Sums sums;
    CF_UNROLL
    for (int i = 0; i < kSide * kSide; ++i) {
      const int x = i % kSide - kSide / 2;
      const int y = i / kSide - kSide / 2;
      // A block that counted twice would look like a pattern.
      if (!details.contains(column + x, row + y)) continue;
      const BlockDetail& detail = details(column + x, row + y);
      const Spectrum::Bytes residual = detail.residual.get(u);
      CF_UNROLL
      for (int v = 0; v < kDctSide; ++v) sums.powers[v] += residual[v] * residual[v];
      if (x * x > 1 || y * y > 1) continue;
      const Spectrum::Bytes result = detail.result.get(u);
      CF_UNROLL
      for (int v = 0; v < kDctSide; ++v) {
        sums.products[v] += residual[v] * result[v];
        sums.energies[v] += result[v] * result[v];
      }
    }
    return sums;
  }
};

struct RestoreDetail {
  ResidualBlocks blocks;
  Grid<BlockDetail> details;
  Grid<Spectrum> lost;
  DctBlock<float> from_steps;  ///< With what the inverse transform lacks.
  Size size;

  CF_PORTABLE void operator()(int column, int row) const {
    const Vec2 shift = shift_round(column, row);
    ResidualBlocks::Block block = blocks(column, row);
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      CF_UNROLL
      for (int x = 0; x < kDctSide; ++x) {
        block.residual[y][x] -= dot(gradient_in(block.result, x, y), shift);
      }
    }
    const Spectrum spectrum = lost(column, row);
    DctBlock<float> columns;
    CF_UNROLL
    for (int u = 0; u < kDctSide; ++u) {
      const Spectrum::Bytes bytes = spectrum.get(u);
      CF_UNROLL
      for (int v = 0; v < kDctSide; ++v) {
        columns[u][v] = static_cast<float>(bytes[v]) * from_steps[u][v];
      }
      columns[u] = dct_inverse(columns[u]);
    }
    const float to_steps = block.sigma / blocks.residual.step();
    const int left = column * kDctSide;
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      const DctRow<float> detail = dct_inverse(column_of(columns, y));
      BlockRow<std::int16_t> steps;
      CF_UNROLL
      for (int x = 0; x < kDctSide; ++x) {
        const float noise = block.residual[y][x] - detail[x];
        steps.cells[x] = saturated<std::int16_t>(left + x < size.width ? noise * to_steps : 0);
      }
      const int top = row * kDctSide + y;
      if (top < size.height) BlockRow<std::int16_t>::at(blocks.residual.steps, left, top) = steps;
    }
  }

 private:
  /// In pixels, over 3x3 blocks.
  [[nodiscard]] CF_PORTABLE Vec2 shift_round(int column, int row) const {
    constexpr float kBeyondChance = 1;
    Pair<Fit> fits;
    CF_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int x = column + i % 3 - 1;
      const int y = row + i / 3 - 1;
      if (!details.contains(x, y)) continue;
      const Pair<Fit> own = details(x, y).shifts;
      CF_UNROLL
      for (int axis = 0; axis < 2; ++axis) {
        fits[axis].product += own[axis].product;
        fits[axis].energy += own[axis].energy;
      }
    }
    return {fits[0].amount(kBeyondChance), fits[1].amount(kBeyondChance)};
  }
};

}  // namespace cudafilters

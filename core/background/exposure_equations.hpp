// One step of weighted least squares for an `Exposure`.
#pragma once

#include <array>

#include "core/background/exposure.hpp"

namespace cudafilters {

/// Solves a symmetric positive definite system, whose rows end with the right-hand side. Only the
/// upper triangle is read.
template <std::size_t Size>
CF_PORTABLE std::array<float, Size> solve(std::array<std::array<float, Size + 1>, Size> rows) {
  CF_UNROLL
  for (std::size_t i = 0; i < Size; ++i) {
    rows[i][i] = 1 / rows[i][i];
    CF_UNROLL
    for (std::size_t j = i + 1; j < Size; ++j) {
      const float factor = rows[i][j] * rows[i][i];
      CF_UNROLL
      for (std::size_t k = j; k <= Size; ++k) rows[j][k] -= factor * rows[i][k];
    }
  }
  std::array<float, Size> unknowns{};
  CF_UNROLL
  for (int i = Size - 1; i >= 0; --i) {
    float rest = rows[i][Size];
    CF_UNROLL
    for (std::size_t k = i + 1; k < Size; ++k) rest -= rows[i][k] * unknowns[k];
    unknowns[i] = rest * rows[i][i];
  }
  return unknowns;
}

/// The normal equations. Residuals count in units of a reach, so that no product exceeds 1.
class ExposureEquations {
  static constexpr int kTerms = Exposure::kTerms;
  static constexpr int kLumaSums = kTerms * (kTerms + 3) / 2;
  static constexpr int kChromaSums = 4;
  static constexpr int kSums = kLumaSums + 2 * kChromaSums;

  /// The totals of 1,024 pixels then fit.
  static constexpr float kUnits = 1 << 20;

 public:
  using Totals = std::array<int, kSums>;

  /// Two next estimates.
  struct Steps {
    Exposure full;
    Exposure gain_alone;
    float explained;  ///< The variance that the first removes.
  };

  /// By Tukey's weight, which is 0 beyond the reach.
  CF_PORTABLE void add(const Triple& expected, Place place, const Triple& off) {
    const float nearness = clamp(1 - off[0] * off[0], 0.0F, 1.0F);
    const float weight = nearness * nearness;
    const Exposure::Terms terms = Exposure::terms_of(expected[0], place);
    int at = 0;
    CF_UNROLL
    for (int i = 0; i < kTerms; ++i) {
      CF_UNROLL
      for (int j = i; j < kTerms; ++j) sums_[at++] += weight * terms[i] * terms[j];
      sums_[at++] += weight * terms[i] * off[0];
    }
    CF_UNROLL
    for (int i = 1; i < 3; ++i) {
      const float own = expected[i] / 256;
      const float pull = clamp(off[i], -1.0F, 1.0F);
      sums_[at++] += weight * own * own;
      sums_[at++] += weight * own * terms[0];
      sums_[at++] += weight * own * pull;
      sums_[at++] += weight * terms[0] * pull;
    }
  }

  /// Integers add up alike in any order.
  [[nodiscard]] CF_PORTABLE Totals totals() const {
    Totals totals{};
    CF_UNROLL
    for (int i = 0; i < kSums; ++i) totals[i] = static_cast<int>(sums_[i] * kUnits);
    return totals;
  }

  CF_PORTABLE static Steps steps_from(const Exposure& start, const Totals& totals, float reach) {
    const auto total = [&](int i) { return static_cast<float>(totals[i]) / kUnits; };

    // Damping decides what the picture leaves open: on flat tarmac, a change is a gain.
    constexpr Exposure::Terms kDamping{0.01F, 0.5F, 0.1F, 0.5F, 0.5F, 0.5F, 0.5F, 0.5F};
    std::array<std::array<float, kTerms + 1>, kTerms> rows{};
    int at = 0;
    CF_UNROLL
    for (int i = 0; i < kTerms; ++i) {
      CF_UNROLL
      for (int j = i; j < kTerms; ++j) rows[i][j] = total(at++);
      rows[i][kTerms] = total(at++) * reach;
      rows[i][i] += kDamping[i];
    }
    const Exposure::Terms step = solve<kTerms>(rows);
    Steps steps{start, start, 0};
    steps.gain_alone.luma[0] += rows[0][kTerms] / rows[0][0];
    CF_UNROLL
    for (int i = 0; i < kTerms; ++i) {
      steps.full.luma[i] += step[i];
      steps.explained += step[i] * rows[i][kTerms];
    }
    steps.explained /= rows[1][1];

    CF_UNROLL
    for (int i = 0; i < 2; ++i, at += kChromaSums) {
      const auto [own, of_luma] =
          solve<2>({{{total(at) + 0.2F, total(at + 1), total(at + 2) * reach},
                     {0, rows[0][0], total(at + 3) * reach}}});
      steps.full.chroma[i][0] += own;
      steps.full.chroma[i][1] += of_luma;
      steps.gain_alone.chroma[i][1] += total(at + 3) * reach / rows[0][0];
    }
    return steps;
  }

 private:
  std::array<float, kSums> sums_{};
};

}  // namespace cudafilters

// How the light has changed from the model to the frame, by a robust fit to some of their pixels.
//
// The model takes each change over, under the foreground too. So the usual fit is a small one.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/background/task.hpp"

namespace cudafilters {

/// Runs from -1 to 1 on both axes.
struct Place {
  float x;
  float y;
};

struct Exposure {
  /// A gain, an offset, a bend, and five terms by which the gain varies over the frame.
  static constexpr int kTerms = 8;
  using Terms = std::array<float, kTerms>;

  /// None exceeds 1.
  CF_PORTABLE static Terms terms_of(float luma, Place at) {
    const float share = luma / 256;
    return {share,
            1,
            share * (1 - share),
            share * at.x,
            share * at.y,
            share * at.x * at.x,
            share * at.x * at.y,
            share * at.y * at.y};
  }

  [[nodiscard]] CF_PORTABLE Triple apply(const Triple& color, Place at) const {
    // Only what depends on x or on the colour is left once a compiler has hoisted the rest.
    constexpr float kShare = 1.0F / 256;
    const float of_row = 1 + kShare * (luma[0] + at.y * (luma[4] + at.y * luma[7]));
    const float gain =
        of_row + at.x * (kShare * (luma[3] + at.y * luma[6]) + at.x * (kShare * luma[5]));
    const float bend = kShare * luma[2] - color[0] * (kShare * kShare * luma[2]);
    const auto difference = [&](int i) {
      return color[i + 1] * (gain + kShare * chroma[i][0]) + color[0] * (kShare * chroma[i][1]);
    };
    return {color[0] * (gain + bend) + luma[1], difference(0), difference(1)};
  }

  Terms luma;  ///< The levels that each term adds.

  /// For each difference, the levels that its own share adds, and those that luma's does.
  std::array<std::array<float, 2>, 2> chroma;

  /// The variances that the fit leaves.
  float luma_noise;
  float chroma_noise;

  /// 0, unless the frame has little to do with the model. Then 1 and the ticks for which that has
  /// been so. The model waits for the end of a flash or a dropout, and after a cut starts anew.
  int lost_ticks;

  static constexpr int kLongestLoss = kTicksPerSecond / 2;
  [[nodiscard]] CF_PORTABLE bool is_new_scene() const { return lost_ticks > kLongestLoss; }
};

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

/// Iteratively reweighted least squares with Tukey's weights, over the probes that showed the
/// background in the frame before.
///
/// A `Team` has `kMembers`. `for_each(work)` calls `work(member)`, and `sum(work)` gives every
/// thread the totals of the arrays of integers that it returns. So both backends find the same
/// bits.
class ExposureFit {
 public:
  static constexpr int kMembers = 256;
  static constexpr int kProbesEach = 4;
  static constexpr int kProbes = kMembers * kProbesEach;

  struct Probe {
    Triple expected;
    Triple seen;
    Place place;
    bool tells;
    bool is_dazzled;  ///< Whether it would, had it not just been clipped.
  };
  using Probes = std::array<Probe, kProbes>;

  CF_PORTABLE explicit ExposureFit(Probes& probes) : probes_(probes) {}

  /// `before` is the result for the frame before, and is not read at a restart.
  template <class Team>
  CF_PORTABLE Exposure run(Team& team, const BackgroundTask& task, const Exposure& before) {
    if (task.pace.restarts) return lost_for(Exposure::kLongestLoss + 1);
    const int lost_ticks =
        before.lost_ticks == 0 || before.is_new_scene() ? 1 : before.lost_ticks + task.pace.ticks;
    team.for_each([&](int member) {
      CF_UNROLL
      for (int i = 0; i < kProbesEach; ++i) {
        probes_[i * kMembers + member] = probe(task.frame, task.model, i * kMembers + member);
      }
    });
    Residuals residuals = measure(team);
    if (residuals.dazzled > kProbes / 2) return lost_for(lost_ticks);
    if (residuals.count < kFewestProbes) return {};
    // Where most of the frame is covered, what has just been covered may be most of the rest.
    const bool sees_most = residuals.count > kProbes / 2;
    CF_KEEP_LOOP
    for (int round = 0; round < kMostRounds; ++round) {
      const float reach =
          clamp(kReach * residuals.median, kLeastReach, sees_most ? 256 : kCoveredReach);
      const Steps steps = improve(team, reach, residuals.median);
      exposure_ = steps.full;
      const Residuals left = steps.is_noise ? residuals : measure(team);
      // A fit to noise, or to a thing that is partly of the ground's colour, flattens the model.
      // That would add up under what is covered.
      if (left.median >= kSettled * residuals.median) {
        exposure_ = steps.gain_alone;
        break;
      }
      residuals = left;
    }
    const float slope = 1 + (exposure_.luma[0] + exposure_.luma[2] / 2) / 256;
    if (residuals.median > kLargestMedian || slope < kLeastSlope)
      return lost_for(sees_most ? lost_ticks : 0);
    // Of a normal distribution, and of the sum of two squares of one.
    exposure_.luma_noise = 2.2F * residuals.median * residuals.median;
    exposure_.chroma_noise = 1.44F * residuals.chroma_median * residuals.chroma_median;
    return exposure_;
  }

 private:
  static constexpr int kFewestProbes = 64;
  static constexpr int kMostRounds = 8;

  // Beyond this many medians a probe has no weight.
  static constexpr float kReach = 5;
  static constexpr float kLeastReach = 4;
  static constexpr float kCoveredReach = 16;
  static constexpr float kSettled = 0.85F;

  // What no change of light explains.
  static constexpr float kLargestMedian = 20;
  static constexpr float kLeastSlope = 0.15F;

  /// Residuals are counted below the powers of two from 1/2 up.
  static constexpr int kRungs = 9;

  /// Of the sums, so that those of all probes fit.
  static constexpr float kUnits = 1 << 20;

  /// Two next estimates.
  struct Steps {
    Exposure full;
    Exposure gain_alone;
    bool is_noise;  ///< Whether the first explains no more than it would of noise.
  };

  CF_PORTABLE static Exposure lost_for(int ticks) {
    Exposure unchanged{};
    unchanged.lost_ticks = ticks;
    return unchanged;
  }

  struct Residuals {
    int count;
    int dazzled;
    float median;
    float chroma_median;
  };

  /// They are spread evenly by the two-dimensional golden ratio, so that no pattern lines up with
  /// them.
  CF_PORTABLE static Probe probe(const ColorReader& frame, const BackgroundModel& model,
                                 std::uint32_t index) {
    const std::uint32_t horizontal = (index * 3242174889U + (1U << 31)) >> 16;
    const std::uint32_t vertical = (index * 2447445414U + (1U << 31)) >> 16;
    const auto x = static_cast<int>(horizontal * frame.size().width >> 16);
    const auto y = static_cast<int>(vertical * frame.size().height >> 16);
    const PixelModel known = model.at(x, y);
    const Triple seen = frame.at(x, y);
    const bool is_known = known.age == 0 && known.mean[0] < kClipped;
    return {known.mean,
            seen,
            {static_cast<float>(horizontal) / 32768 - 1, static_cast<float>(vertical) / 32768 - 1},
            is_known && seen[0] < kClipped,
            is_known && seen[0] >= kClipped};
  }

  [[nodiscard]] CF_PORTABLE Triple residual_of(const Probe& probe) const {
    const Triple expected = exposure_.apply(probe.expected, probe.place);
    return {probe.seen[0] - expected[0], probe.seen[1] - expected[1], probe.seen[2] - expected[2]};
  }

  template <class Team>
  CF_PORTABLE Residuals measure(Team& team) const {
    // The counts of luma lie in the low halves, and those of chroma in the high ones.
    const auto below = team.sum([&](int member) {
      std::array<int, kRungs + 1> counts{};
      CF_KEEP_LOOP
      for (int i = member; i < kProbes; i += kMembers) {
        counts[kRungs] +=
            static_cast<int>(probes_[i].tells) + (static_cast<int>(probes_[i].is_dazzled) << 16);
        if (!probes_[i].tells) continue;
        const auto [luma, u, v] = residual_of(probes_[i]);
        CF_UNROLL
        for (int rung = 0; rung < kRungs; ++rung) {
          const float square = rung_at(rung) * rung_at(rung);
          counts[rung] += (luma * luma < square ? 1 : 0) + (u * u + v * v < square ? 1 << 16 : 0);
        }
      }
      return counts;
    });
    const auto median = [&](int shift) {
      const float half = static_cast<float>(below[kRungs] & 0xFFFF) / 2;
      float level = 0;
      float before = 0;
      CF_UNROLL
      for (int rung = 0; rung < kRungs; ++rung) {
        const auto count = static_cast<float>(below[rung] >> shift & 0xFFFF);
        const float span = rung_at(rung) / (rung == 0 ? 1.0F : 2.0F);
        if (before < half)
          level += count <= half ? span : span * (half - before) / (count - before);
        before = count;
      }
      return level;
    };
    return {below[kRungs] & 0xFFFF, below[kRungs] >> 16, median(0), median(16)};
  }

  CF_PORTABLE static float rung_at(int rung) { return static_cast<float>(1 << rung) / 2; }

  template <class Team>
  CF_PORTABLE Steps improve(Team& team, float reach, float noise) const;

  Probes& probes_;
  Exposure exposure_{};
};

template <class Team>
CF_PORTABLE ExposureFit::Steps ExposureFit::improve(Team& team, float reach, float noise) const {
  constexpr int kTerms = Exposure::kTerms;
  constexpr int kLumaSums = kTerms * (kTerms + 3) / 2;
  constexpr int kChromaSums = 4;
  const auto totals = team.sum([&](int member) {
    std::array<float, kLumaSums + 2 * kChromaSums> sums{};
    CF_KEEP_LOOP
    for (int index = member; index < kProbes; index += kMembers) {
      const Probe& probe = probes_[index];
      const Triple residual = residual_of(probe);
      const float off = residual[0] / reach;
      const float nearness = clamp(1 - off * off, 0.0F, 1.0F);
      const float weight = probe.tells ? nearness * nearness : 0;
      const Exposure::Terms terms = Exposure::terms_of(probe.expected[0], probe.place);
      int at = 0;
      CF_UNROLL
      for (int i = 0; i < kTerms; ++i) {
        CF_UNROLL
        for (int j = i; j <= kTerms; ++j)
          sums[at++] += weight * terms[i] * (j < kTerms ? terms[j] : off);
      }
      CF_UNROLL
      for (int i = 1; i < 3; ++i) {
        const float own = probe.expected[i] / 256;
        const float pull = clamp(residual[i] / reach, -1.0F, 1.0F);
        sums[at++] += weight * own * own;
        sums[at++] += weight * own * terms[0];
        sums[at++] += weight * own * pull;
        sums[at++] += weight * terms[0] * pull;
      }
    }
    std::array<int, kLumaSums + 2 * kChromaSums> rounded{};
    CF_UNROLL
    for (std::size_t i = 0; i < sums.size(); ++i) rounded[i] = static_cast<int>(sums[i] * kUnits);
    return rounded;
  });
  const auto total = [&](int i) { return static_cast<float>(totals[i]) / kUnits; };

  // Damping decides what the picture leaves open: on flat tarmac, a change is a gain.
  constexpr Exposure::Terms kDamping{0.01F, 0.5F, 0.1F, 0.5F, 0.5F, 0.5F, 0.5F, 0.5F};
  std::array<std::array<float, kTerms + 1>, kTerms> rows{};
  int at = 0;
  CF_UNROLL
  for (int i = 0; i < kTerms; ++i) {
    CF_UNROLL
    for (int j = i; j <= kTerms; ++j) rows[i][j] = total(at++) * (j < kTerms ? 1 : reach);
    rows[i][i] += kDamping[i];
  }
  const Exposure::Terms step = solve<kTerms>(rows);
  Steps steps{exposure_, exposure_, false};
  steps.gain_alone.luma[0] += rows[0][kTerms] / rows[0][0];
  float explained = 0;
  CF_UNROLL
  for (int i = 0; i < kTerms; ++i) {
    steps.full.luma[i] += step[i];
    explained += step[i] * rows[i][kTerms];
  }
  steps.is_noise = explained < rows[1][1] * (1 + noise * noise) / 4;

  CF_UNROLL
  for (int i = 0; i < 2; ++i, at += kChromaSums) {
    const auto [own, of_luma] = solve<2>({{{total(at) + 0.2F, total(at + 1), total(at + 2) * reach},
                                           {0, rows[0][0], total(at + 3) * reach}}});
    steps.full.chroma[i][0] += own;
    steps.full.chroma[i][1] += of_luma;
    steps.gain_alone.chroma[i][1] += total(at + 3) * reach / rows[0][0];
  }
  return steps;
}

}  // namespace cudafilters

#pragma once

#include <array>
#include <cstdint>

#include "core/background/exposure_equations.hpp"
#include "core/background/task.hpp"

namespace cudafilters {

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
    bool is_dazzled;  ///< Whether it would, had it not just jumped to white.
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
      const ExposureEquations::Steps steps = improve(team, reach);
      const bool is_noise = 4 * steps.explained < 1 + residuals.median * residuals.median;
      exposure_ = steps.full;
      const Residuals left = is_noise ? residuals : measure(team);
      // A fit to noise, or to a thing that is partly of the ground's colour, flattens the model.
      // That would add up under what is covered.
      if (left.median >= kSettled * residuals.median) {
        exposure_ = steps.gain_alone;
        break;
      }
      residuals = left;
    }
    const float slope = 1 + (exposure_.luma[0] + exposure_.luma[2] / 2) / 256;
    if (residuals.median > kLargestMedian || slope < kLeastSlope) {
      return lost_for(sees_most ? lost_ticks : 0);
    }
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

  /// Those of luma lie in the low halves, and those of chroma in the high ones. The last has the
  /// probes that tell, and the dazzled ones.
  using Counts = std::array<int, kRungs + 1>;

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
            is_known && seen[0] >= kClipped && seen[0] - known.mean[0] > kLargestMedian};
  }

  [[nodiscard]] CF_PORTABLE Triple residual_of(const Probe& probe) const {
    const Triple expected = exposure_.apply(probe.expected, probe.place);
    return {probe.seen[0] - expected[0], probe.seen[1] - expected[1], probe.seen[2] - expected[2]};
  }

  template <class Team>
  CF_PORTABLE Residuals measure(Team& team) const {
    const Counts below = team.sum([&](int member) {
      Counts counts{};
      CF_KEEP_LOOP
      for (int i = member; i < kProbes; i += kMembers) count(probes_[i], counts);
      return counts;
    });
    return {below[kRungs] & 0xFFFF, below[kRungs] >> 16, median_of(below, 0), median_of(below, 16)};
  }

  CF_PORTABLE void count(const Probe& probe, Counts& counts) const {
    const auto both = [](bool low, bool high) {
      return static_cast<int>(low) + (static_cast<int>(high) << 16);
    };
    counts[kRungs] += both(probe.tells, probe.is_dazzled);
    if (!probe.tells) return;
    const auto [luma, u, v] = residual_of(probe);
    CF_UNROLL
    for (int rung = 0; rung < kRungs; ++rung) {
      const float square = rung_at(rung) * rung_at(rung);
      counts[rung] += both(luma * luma < square, u * u + v * v < square);
    }
  }

  CF_PORTABLE static float median_of(const Counts& below, int shift) {
    const float half = static_cast<float>(below[kRungs] & 0xFFFF) / 2;
    float level = 0;
    float before = 0;
    CF_UNROLL
    for (int rung = 0; rung < kRungs; ++rung) {
      const auto count = static_cast<float>(below[rung] >> shift & 0xFFFF);
      const float span = rung_at(rung) / (rung == 0 ? 1.0F : 2.0F);
      if (before < half) {
        level += count <= half ? span : span * (half - before) / (count - before);
      }
      before = count;
    }
    return level;
  }

  CF_PORTABLE static float rung_at(int rung) { return static_cast<float>(1 << rung) / 2; }

  template <class Team>
  CF_PORTABLE ExposureEquations::Steps improve(Team& team, float reach) const {
    const float per_level = 1 / reach;
    const auto totals = team.sum([&](int member) {
      ExposureEquations equations;
      CF_KEEP_LOOP
      for (int i = member; i < kProbes; i += kMembers) {
        const Probe& probe = probes_[i];
        if (!probe.tells) continue;
        const auto [luma, u, v] = residual_of(probe);
        equations.add(probe.expected, probe.place,
                      {luma * per_level, u * per_level, v * per_level});
      }
      return equations.totals();
    });
    return ExposureEquations::steps_from(exposure_, totals, reach);
  }

  Probes& probes_;
  Exposure exposure_{};
};

}  // namespace cudafilters

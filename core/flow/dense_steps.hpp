// From the flow of patches to that of pixels.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/flow/patch_match.hpp"
#include "core/flow/window.hpp"

namespace cudafilters {

/// A pixel's flow is the mean of its four patches', unless they disagree or do not fit it. Then the
/// motion that fits best is chosen, so that an edge of the flow is as sharp as the picture's.
struct Densify {
  Level from;
  Level to;
  Grid<Vec2> patches;
  Grid<Vec2> behind;
  Grid<Vec2> rivals;
  Grid<Vec2> flow;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kAgreed = 2;
    constexpr float kFits = 8;
    const auto nearness = [](int pixel, int patch) {
      const int within = pixel % kPatchStride;
      return static_cast<float>(patch == 0 ? kPatchStride - within : within + 1);
    };
    Choices motions;
    Shares shares{};
    float spread = 0;
    CF_UNROLL
    for (int i = 0; i < kOwn; ++i) {
      motions[i] = patches(x / kPatchStride + i % 2, y / kPatchStride + i / 2);
      shares[i] = nearness(x, i % 2) * nearness(y, i / 2) * (1.0F / 25);
      spread = std::max(spread, (motions[i] - motions[0]).length());
    }
    const Vec2 smooth = mean(motions, shares, motions[0]);
    const bool fits =
        spread < kAgreed && std::abs(to.bilinear(point(x, y) + smooth) - from(x, y)) < kFits;
    flow(x, y) = fits ? smooth : choose(x, y, motions, shares);
  }

 private:
  static constexpr int kOwn = 4;
  static constexpr int kChoices = kOwn + 3;
  using Choices = std::array<Vec2, kChoices>;
  using Shares = std::array<float, kChoices>;

  /// Summed as differences, so that a uniform flow stays exactly what it is.
  CF_PORTABLE static Vec2 mean(const Choices& motions, const Shares& shares, Vec2 origin) {
    Vec2 sum;
    float total = 0;
    CF_UNROLL
    for (int i = 0; i < kChoices; ++i) {
      sum = sum + (motions[i] - origin) * shares[i];
      total += shares[i];
    }
    return origin + sum * (1 / total);
  }

  CF_PORTABLE Vec2 choose(int x, int y, Choices motions, Shares shares) const {
    constexpr float kNoiseLevel = 5.4F;
    constexpr float kBehindShare = 0.14F;
    constexpr float kRivalShare = 0.028F;
    constexpr float kStillShare = 0.043F;
    constexpr float kShareFloor = 0.17F;
    constexpr float kSameSurfaceFlow = 8.2F;
    motions[kOwn] = behind(nearest_patch(x), nearest_patch(y));
    motions[kOwn + 1] = rivals(nearest_patch(x), nearest_patch(y));
    motions[kOwn + 2] = {};
    const Window window(from, x, y);
    Vec2 best;
    float most = 0;
    CF_UNROLL
    for (int i = 0; i < kChoices; ++i) {
      const float prior = i < kOwn        ? shares[i] + kShareFloor
                          : i == kOwn     ? kBehindShare
                          : i == kOwn + 1 ? kRivalShare
                                          : kStillShare;
      const float error = kNoiseLevel + window.mismatch(to, motions[i]);
      shares[i] = prior / (error * error);
      if (shares[i] > most) {
        most = shares[i];
        best = motions[i];
      }
    }
    CF_UNROLL
    for (int i = 0; i < kChoices; ++i) {
      const float apart = squared((motions[i] - best).length() * (1 / kSameSurfaceFlow));
      shares[i] /= 1 + apart * apart;
    }
    return mean(motions, shares, best);
  }
};

/// Where the flow of neighbours differs, those of a pixel's own level whose flow leads back vote on
/// its motion. That moves the edges of the flow onto the picture's, also in what is being covered.
struct Vote {
  Level from;
  Level to;
  Grid<Vec2> found;
  Grid<Vec2> opposite;
  int reach;
  Grid<Vec2> flow;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kUnanimous = 3;
    constexpr float kVoterLevels = 8;
    constexpr float kVoterStray = 2.8F;
    constexpr float kOwnVote = 2.3F;
    constexpr float kSameVote = 3.1F;
    constexpr float kVoteNoise = 3.8F;
    constexpr float kNoisePerStray = 1.1F;
    constexpr float kVoteMerge = 1.6F;
    constexpr int kVoters = 9;
    const Vec2 own = found(x, y);
    std::array<Vec2, kVoters> motions;
    float spread = 0;
    CF_UNROLL
    for (int i = 0; i < kVoters; ++i) {
      motions[i] = found.clamped(x + (i % 3 - 1) * reach, y + (i / 3 - 1) * reach);
      spread = std::max(spread, (motions[i] - own).length());
    }
    flow(x, y) = own;
    if (spread < kUnanimous) return;
    std::array<float, kVoters> votes;
    float noise = kVoteNoise;
    CF_UNROLL
    for (int i = 0; i < kVoters; ++i) {
      const int column = x + (i % 3 - 1) * reach;
      const int row = y + (i / 3 - 1) * reach;
      const float stray = (motions[i] + opposite.nearest(point(column, row) + motions[i])).length();
      if (i == kVoters / 2) noise += kNoisePerStray * stray;
      votes[i] = (i == kVoters / 2 ? kOwnVote : 1) /
                 ((1 + squared((from(column, row) - from(x, y)) * (1 / kVoterLevels))) *
                  (1 + squared(stray * (1 / kVoterStray))));
    }
    const Window window(from, x, y);
    CF_UNROLL
    for (int i = 0; i < kVoters; ++i) votes[i] /= squared(noise + window.mismatch(to, motions[i]));
    Vec2 best;
    float most = 0;
    CF_UNROLL
    for (int i = 0; i < kVoters; ++i) {
      float support = 0;
      CF_UNROLL
      for (int j = 0; j < kVoters; ++j)
        support +=
            votes[j] * std::max(1 - (motions[i] - motions[j]).length() * (1 / kSameVote), 0.0F);
      if (support > most) {
        most = support;
        best = motions[i];
      }
    }
    Vec2 sum;
    float total = 0;
    CF_UNROLL
    for (int i = 0; i < kVoters; ++i) {
      const float weight =
          votes[i] / (1 + squared(squared((motions[i] - best).length() * (1 / kVoteMerge))));
      sum = sum + (motions[i] - best) * weight;
      total += weight;
    }
    flow(x, y) = best + sum * (1 / total);
  }
};

}  // namespace cudafilters

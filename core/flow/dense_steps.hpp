// From the flow of patches to that of pixels.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/flow/patch_match.hpp"
#include "core/flow/window.hpp"

namespace cudafilters {

/// Motions that a pixel may have, each with a weight.
template <int Count>
struct Ballot {
  std::array<Vec2, Count> motions{};
  std::array<float, Count> weights{};

  /// Summed as differences, so that a uniform flow stays exactly what it is.
  [[nodiscard]] CF_PORTABLE Vec2 mean(Vec2 origin) const {
    Vec2 sum;
    float total = 0;
    CF_UNROLL
    for (int i = 0; i < Count; ++i) {
      sum = sum + (motions[i] - origin) * weights[i];
      total += weights[i];
    }
    return origin + sum * (1 / total);
  }

  /// The mean of the heaviest and of those within about `alike` pixels of it.
  [[nodiscard]] CF_PORTABLE Vec2 winner(float alike) const {
    Vec2 best;
    float most = 0;
    CF_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (weights[i] > most) {
        most = weights[i];
        best = motions[i];
      }
    }
    Ballot near = *this;
    CF_UNROLL
    for (int i = 0; i < Count; ++i) {
      near.weights[i] /= 1 + squared(squared((motions[i] - best).length() * (1 / alike)));
    }
    return near.mean(best);
  }
};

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
    Ballot<kOwn> own;
    float spread = 0;
    CF_UNROLL
    for (int i = 0; i < kOwn; ++i) {
      own.motions[i] = patches(x / kPatchStride + i % 2, y / kPatchStride + i / 2);
      own.weights[i] = nearness(x, i % 2) * nearness(y, i / 2);
      spread = std::max(spread, (own.motions[i] - own.motions[0]).length());
    }
    const Vec2 smooth = own.mean(own.motions[0]);
    const bool fits =
        spread < kAgreed && std::abs(to.bilinear(point(x, y) + smooth) - from(x, y)) < kFits;
    flow(x, y) = fits ? smooth : choose(x, y, own);
  }

 private:
  static constexpr int kOwn = 4;
  static constexpr int kChoices = kOwn + 3;

  /// Adds the background's motion, a rival's and none, as if from patches that are not near.
  [[nodiscard]] CF_PORTABLE Vec2 choose(int x, int y, const Ballot<kOwn>& own) const {
    constexpr float kNoiseLevel = 4.6F;
    constexpr float kFarPatch = 4.3F;
    constexpr float kUnlikely = 1;
    constexpr float kSame = 0.2F;
    constexpr float kAlike = 8;
    Ballot<kChoices> choices;
    CF_UNROLL
    for (int i = 0; i < kOwn; ++i) {
      choices.motions[i] = own.motions[i];
      choices.weights[i] = own.weights[i];
    }
    choices.motions[kOwn] = behind(nearest_patch(x), nearest_patch(y));
    choices.motions[kOwn + 1] = rivals(nearest_patch(x), nearest_patch(y));
    const Window window(from, x, y);
    float mismatch = 0;
    CF_UNROLL
    for (int i = 0; i < kChoices; ++i) {
      if (i == 0 || (choices.motions[i] - choices.motions[i - 1]).length() > kSame) {
        mismatch = window.mismatch(to, choices.motions[i]);
      }
      choices.weights[i] = (choices.weights[i] + (i <= kOwn ? kFarPatch : kUnlikely)) /
                           squared(kNoiseLevel + mismatch);
    }
    return choices.winner(kAlike);
  }
};

/// Where the flow of neighbours differs, those of a pixel's own level whose flow leads back vote on
/// its motion. That moves the edges of the flow onto the picture's, also in what is being covered.
struct Vote {
  static constexpr int kFarthest = Level::kBorder;

  Level from;
  Level to;
  Grid<Vec2> found;
  Grid<Vec2> opposite;
  int reach;
  Grid<Vec2> flow;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kUnanimous = 3;
    const Vec2 own = found(x, y);
    Ballot<kVoters> ballot;
    float spread = 0;
    CF_UNROLL
    for (int i = 0; i < kVoters; ++i) {
      ballot.motions[i] = found.clamped(x + (i % 3 - 1) * reach, y + (i / 3 - 1) * reach);
      spread = std::max(spread, (ballot.motions[i] - own).length());
    }
    flow(x, y) = spread < kUnanimous ? own : count(x, y, ballot);
  }

 private:
  static constexpr int kVoters = 9;

  [[nodiscard]] CF_PORTABLE Vec2 count(int x, int y, Ballot<kVoters> ballot) const {
    constexpr float kLikeLevels = 8;
    constexpr float kLeadsBack = 3;
    constexpr float kOwnVote = 3.8F;
    constexpr float kNoiseLevel = 4.8F;
    constexpr float kNoisePerStray = 1.6F;
    constexpr float kAlike = 1.6F;
    // What is being covered fits no motion, so there the votes alone decide.
    const float noise = kNoiseLevel + kNoisePerStray * stray_of(point(x, y), found(x, y), opposite);
    const Window window(from, x, y);
    CF_UNROLL
    for (int i = 0; i < kVoters; ++i) {
      const int column = x + (i % 3 - 1) * reach;
      const int row = y + (i / 3 - 1) * reach;
      const float unlike = (from(column, row) - from(x, y)) * (1 / kLikeLevels);
      const float stray =
          stray_of(point(column, row), ballot.motions[i], opposite) * (1 / kLeadsBack);
      ballot.weights[i] = (i == kVoters / 2 ? kOwnVote : 1) /
                          ((1 + squared(unlike)) * (1 + squared(stray)) *
                           squared(noise + window.mismatch(to, ballot.motions[i])));
    }
    return ballot.winner(kAlike);
  }
};

}  // namespace cudafilters

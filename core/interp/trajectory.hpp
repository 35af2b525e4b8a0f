// Things move between the frames of a pair along parabolas (Xu et al. 2019).
#pragma once

#include <algorithm>

#include "core/flow/patch_match.hpp"
#include "core/interp/layers.hpp"

namespace cudafilters {

/// The change of velocity at each patch of the earlier frame, from the flow that arrives there and
/// the flow that leaves. It is a difference of two estimates, so it is pooled over the neighbours
/// that move alike, and tends to none where they are in doubt or disagree.
struct FindAcceleration {
  Grid<Surface> leaving;
  Grid<Surface> back;       ///< From the earlier frame to the one before it.
  Grid<float> unexplained;  ///< In that pair.
  float ratio;              ///< Of this pair's interval to the last one's.
  Grid<Vec2> accelerations;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kSpacing = 2;
    constexpr float kAlike = 10;
    constexpr float kDoubtScale = 3.8F;
    constexpr float kVoteForNone = 0.12F;
    constexpr float kGain = 1.15F;
    const Vec2 centre = point(x, y) * kPatchStride;
    const Vec2 own = leaving.nearest(centre).motion;
    const auto doubt = [&](const Surface& surface) {
      return squared(std::max(surface.depth, 0.0F) * (1 / kDoubtScale));
    };
    Vec2 sum;
    float squares = 0;
    float total = kVoteForNone;
    CF_UNROLL
    for (int i = 0; i < 9; ++i) {
      const Vec2 at = centre + point(i % 3 - 1, i / 3 - 1) * kSpacing;
      const Surface next = leaving.nearest(at);
      const Surface past = back.nearest(at);
      const float weight = 1 / ((1 + squared((next.motion - own).length() * (1 / kAlike))) *
                                (1 + doubt(past) + doubt(next)));
      const Vec2 change = next.motion + past.motion * ratio;
      sum = sum + change * weight;
      squares += dot(change, change) * weight;
      total += weight;
    }
    const Vec2 mean = sum * (1 / total);
    const float share = squares > 0 ? dot(mean, mean) * total / squares : 0;
    // A repeated frame, or an edit that starts or stops the motion, is no acceleration.
    constexpr float kSuddenRatio = 0.05F;
    constexpr float kSuddenRamp = 0.1F;
    constexpr float kLeastSpeed = 0.1F;
    const float now = own.length();
    const float then = back.nearest(centre).motion.length() * ratio;
    const float likeness =
        (std::min(now, then) + kLeastSpeed) / (std::max(now, then) + kLeastSpeed);
    const float gradual = clamp((likeness - kSuddenRatio) * (1 / kSuddenRamp), 0.0F, 1.0F);
    accelerations(x, y) =
        mean * (gradual * (1 - unexplained(x, y)) * kGain * share * 2 * ratio / (1 + ratio));
  }
};

/// Joins the acceleration at the start of each patch's way with that at its end.
struct AddLaterAcceleration {
  Grid<Surface> leaving;
  Grid<Vec2> later;         ///< Those of the next pair,
  Grid<float> unexplained;  ///< and what it does not explain.
  float ratio;              ///< Of that pair's interval to this one's.
  bool has_own;
  Grid<Vec2> accelerations;

  CF_PORTABLE void operator()(int x, int y) const {
    // More than half, since each was shrunk for errors that the other does not share.
    constexpr float kShare = 0.65F;
    const Vec2 start = point(x, y) * kPatchStride;
    const Vec2 end =
        later.nearest((start + leaving.nearest(start).motion) * (1.0F / kPatchStride)) *
        ((1 - unexplained(x, y)) / (ratio * ratio));
    accelerations(x, y) = has_own ? (accelerations(x, y) + end) * kShare : end;
  }
};

/// Of what lies at `cell` in the frame `side`, and has that `flow`.
CF_PORTABLE Vec2 acceleration_of(const Grid<Vec2>& accelerations, int side, Vec2 cell, Vec2 flow) {
  constexpr float kMostChange = 2;
  const Vec2 start = side == 0 ? cell : cell + flow;
  const Vec2 change = accelerations.nearest(start * (1.0F / kPatchStride));
  // What has stopped by the later frame does not swing out and back.
  const float most = kMostChange * flow.length();
  return change.length() > most ? change * (most / change.length()) : change;
}

/// The ways from a cell of the new frame to where it lies in the earlier frame and in the later.
struct alignas(16) Path {
  Vec2 back;
  Vec2 onward;

  [[nodiscard]] CF_PORTABLE Vec2 to(int side) const { return side == 0 ? back : onward; }
  [[nodiscard]] CF_PORTABLE Vec2 motion() const { return onward - back; }
};

struct Trajectories {
  Grid<Vec2> accelerations;
  float phase;

  /// Of what lies at `cell` in the frame `side`, and has that `flow`.
  [[nodiscard]] CF_PORTABLE Path path_of(int side, Vec2 cell, Vec2 flow) const {
    const Vec2 motion = side == 0 ? flow : -flow;
    const Vec2 back = acceleration_of(accelerations, side, cell, flow) * (phase * (1 - phase) / 2) -
                      motion * phase;
    return {back, back + motion};
  }
};

}  // namespace cudafilters

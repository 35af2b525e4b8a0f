// What lies in front of what in a pair of frames.
#pragma once

#include <algorithm>

#include "core/flow/patch_match.hpp"
#include "core/flow/window.hpp"
#include "core/interp/layers.hpp"

namespace cudafilters {

/// The flow of one frame of a pair, and what it is judged by.
struct FlowCheck {
  Level from;
  Level to;
  Grid<Vec2> flow;
  Grid<Vec2> opposite;

  [[nodiscard]] CF_PORTABLE float stray(int x, int y) const {
    return stray_of(point(x, y), flow(x, y), opposite);
  }

  [[nodiscard]] CF_PORTABLE static float doubt(float mismatch, float stray) {
    constexpr float kLevelsPerStrayCell = 1.8F;
    return mismatch + kLevelsPerStrayCell * stray;
  }
};

/// For flow that was given. Where surfaces collide, the one that both frames show lies in front of
/// the one that is being covered.
struct AcceptFlow {
  FlowCheck check;
  Grid<Surface> surfaces;

  CF_PORTABLE void operator()(int x, int y) const {
    const Vec2 motion = check.flow(x, y);
    const float mismatch = std::abs(check.to.bilinear(point(x, y) + motion) - check.from(x, y));
    surfaces(x, y) = {motion, 0, FlowCheck::doubt(mismatch, check.stray(x, y))};
  }
};

/// For flow that was estimated. A fast or thin thing and the background that it passes are both
/// seen in both frames, so what the background's motion cannot explain counts as in front.
struct Survey {
  FlowCheck check;
  Grid<Vec2> behind;
  Grid<Stillness> stillness;
  Grid<Surface> surfaces;

  CF_PORTABLE void operator()(int x, int y) const {
    constexpr float kOverlayGrip = 10;
    surfaces(x, y) =
        is_overlaid(stillness(x, y)) ? Surface{{}, kOverlayGrip, kLeastDepth} : judge(x, y);
  }

 private:
  [[nodiscard]] CF_PORTABLE Surface judge(int x, int y) const {
    constexpr float kOtherLayer = 5;
    Vec2 motion = check.flow(x, y);
    const Vec2 background = behind(nearest_patch(x), nearest_patch(y));
    const float stray = check.stray(x, y);

    // Most cells move with the background and match, and need no closer look.
    constexpr float kMatches = 3;
    const float own = std::abs(check.to.bilinear(point(x, y) + motion) - check.from(x, y));
    if (own < kMatches && (motion - background).length() < 1) {
      return surface_of(motion, FlowCheck::doubt(own, stray), 0);
    }
    const Window window(check.from, x, y);
    float mismatch = window.mismatch(check.to, motion);

    // A black bar matches itself along any flow that runs within it.
    constexpr float kNoMatch = 15;
    constexpr float kStillGrip = 1;
    constexpr float kAllStill = 0.3F;
    if (stillness(x, y) == Stillness::Still && window.mismatch(check.to, {}) < kAllStill &&
        (mismatch > kNoMatch ||
         (background.length() > kOtherLayer && window.mismatch(check.to, background) > kNoMatch))) {
      return {{}, kStillGrip, 0};
    }

    const float doubt = FlowCheck::doubt(mismatch, stray);
    // What leaves the frame has no match, so its own flow may be anything.
    constexpr float kTrusted = 6;
    if (doubt > kTrusted && !shows(check.flow.size, point(x, y) + background)) {
      return surface_of(background, doubt, 0);
    }

    float front = 0;
    if ((motion - background).length() > kOtherLayer) {
      if (is_covered(x, y, mismatch, stray)) {
        motion = background;
      } else {
        constexpr float kStandsOut = 25;
        const float unexplained = window.mismatch(check.to, background);
        if (unexplained > kStandsOut) nudge(window, motion, mismatch);
        front = lead_of(mismatch + stray, unexplained);
      }
    }
    return surface_of(motion, doubt, front);
  }

  /// From 0 to 1: how clearly a motion with that `error` beats the background's.
  CF_PORTABLE static float lead_of(float error, float unexplained) {
    constexpr float kMargin = 5;
    constexpr float kNoise = 9;
    constexpr float kFullLead = 11;
    return clamp((unexplained - kMargin * error - kNoise) * (1 / kFullLead), 0.0F, 1.0F);
  }

  CF_PORTABLE static Surface surface_of(Vec2 motion, float doubt, float front) {
    constexpr float kTrusted = 4;
    constexpr float kLeastGrip = 0.004F;
    constexpr float kTrustGrip = 0.017F;
    constexpr float kFrontGrip = 0.16F;
    constexpr float kFrontDepth = 7.4F;
    const float trust = 1 / (1 + squared(doubt * (1 / kTrusted)));
    return {motion, kLeastGrip + kTrustGrip * trust + kFrontGrip * front,
            doubt - (kFrontDepth + doubt) * front};
  }

  /// The background in its patches pulls the flow of a thin thing a little off.
  CF_PORTABLE void nudge(const Window& window, Vec2& motion, float& mismatch) const {
    constexpr float kMisses = 6;
    constexpr float kFarBetter = 0.64F;
    constexpr float kNudge = 0.53F;
    float step = kNudge;
    for (int round = 0; round < 2 && mismatch > kMisses; ++round, step /= 2) {
      const Vec2 start = motion;
      float least = kFarBetter * mismatch;
      CF_KEEP_LOOP
      for (int direction = 0; direction < 4; ++direction) {
        const auto [i, j] = beside(0, 0, direction, 1);
        const Vec2 tried = start + point(i, j) * step;
        if (const float error = window.mismatch(check.to, tried); error < least) {
          least = mismatch = error;
          motion = tried;
        }
      }
    }
  }

  /// Whether its flow ends on a cell that has a better match elsewhere.
  [[nodiscard]] CF_PORTABLE bool is_covered(int x, int y, float mismatch, float stray) const {
    constexpr float kCoveredStray = 13;
    constexpr float kBetterMatch = 1.4F;
    if (stray <= kCoveredStray) return false;
    const auto [column, row] = check.opposite.cell_at(point(x, y) + check.flow(x, y));
    const Window end(check.to, column, row);
    return mismatch > kBetterMatch * end.mismatch(check.from, check.opposite(column, row));
  }
};

}  // namespace cudafilters

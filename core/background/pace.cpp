#include "core/background/pace.hpp"

#include <algorithm>
#include <cmath>

#include "core/background/model.hpp"

namespace cudafilters {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = std::chrono::nanoseconds(1s) / kTicksPerSecond;
constexpr int kTicksPerSurvey = 2;
constexpr std::chrono::duration<double> kLearningTime = 1s;

/// Even a slow camera's model is a mean of several frames.
constexpr double kHighestRate = 0.25;

static_assert(kLongestAbsorbTime / kTick + 1 < PixelModel::kOldest);

}  // namespace

BackgroundPace BackgroundClock::advance(std::chrono::nanoseconds elapsed,
                                        std::chrono::nanoseconds absorb_time) {
  if (frames_++ == 0) return {};
  since_tick_ += std::min(elapsed, kLongestAbsorbTime);
  const auto ticks = static_cast<int>(since_tick_ / kTick);
  since_tick_ %= kTick;
  ticks_unsurveyed_ += ticks;
  const bool seeks_ghosts = ticks_unsurveyed_ >= kTicksPerSurvey;
  if (seeks_ghosts) ticks_unsurveyed_ = 0;
  const double steady_rate = std::min(-std::expm1(-elapsed / kLearningTime), kHighestRate);
  return {.restarts = false,
          // At first the model is the mean of all frames.
          .rate = static_cast<float>(std::max(steady_rate, 1 / static_cast<double>(frames_))),
          .ticks = ticks,
          .absorbing_age = static_cast<int>(absorb_time / kTick) + 2,
          .seeks_ghosts = seeks_ghosts};
}

}  // namespace cudafilters

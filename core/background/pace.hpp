#pragma once

#include <chrono>
#include <cstdint>

namespace cudafilters {

/// What the time since the frame before means for the model.
struct BackgroundPace {
  bool restarts = true;  ///< Whether the model is to be ignored.
  float rate = 0;        ///< The frame's weight in what is learnt.
  int ticks = 0;
  int absorbing_age = 0;
  bool seeks_ghosts = false;
};

/// Counts in seconds, so that the model behaves alike at any frame rate.
class BackgroundClock {
 public:
  /// For the next frame. The first starts the model.
  BackgroundPace advance(std::chrono::nanoseconds elapsed, std::chrono::nanoseconds absorb_time);

 private:
  std::int64_t frames_ = 0;
  std::chrono::nanoseconds since_tick_{};
  int ticks_unsurveyed_ = 0;
};

inline constexpr std::chrono::nanoseconds kLongestAbsorbTime = std::chrono::hours(1);

}  // namespace cudafilters

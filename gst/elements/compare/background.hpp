#pragma once

#include <chrono>

#include "core/background/operator.hpp"
#include "gst/elements/compare/settings.hpp"

namespace cudafilters {

/// The model of `reference=background`, and the times by which it learns.
class Background {
 public:
  /// Comes before `subtract`, for the same frame.
  void see(const Frame& frame);

  void subtract(Job& job, const CompareSettings& settings, const ColorReader& frame,
                const Plane& mask);

 private:
  Leased<Plane> model_;
  BackgroundClock clock_;
  GstClockTime last_time_ = GST_CLOCK_TIME_NONE;
  std::chrono::nanoseconds elapsed_{};
  float luma_step_ = 1;  ///< One level of the format, on the model's scale.
};

}  // namespace cudafilters

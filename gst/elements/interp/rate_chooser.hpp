// The frame rate in the caps of cudainterp.
#pragma once

#include <optional>

#include "core/interp/schedule.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

inline constexpr int kMaxOutputRate = 10000;

struct RateLimits {
  bool drop_only = false;
  int max_rate = G_MAXINT;

  bool operator==(const RateLimits&) const = default;
};

/// `caps` of the pad of `direction`, with the rates that the other pad may then have.
CapsPtr with_possible_rates(GstPadDirection direction, const GstCaps* caps, RateLimits limits);

/// Throws if `limits` rule out every rate that the peer of `source` takes, given the caps `input`.
void check_rate_limits(GstPad* source, const GstCaps* input, RateLimits limits);

/// Fixes the output's rate: the input's or the nearest to it. An input at 0/1 is taken to have the
/// rate of its first two frames, from then until the element stops.
class RateChooser {
 public:
  void fixate(FrameRate input, GstStructure* output, RateLimits limits);

  /// Sees the time of each frame, and says whether the rate must be fixed anew.
  bool look_at(GstClockTime time);

  /// Whether the last frame has to wait for the next to tell the rate.
  [[nodiscard]] bool is_waiting() const { return needs_guess_ && first_time_; }

  /// No frame follows the last.
  void interrupt() { first_time_.reset(); }

 private:
  bool needs_guess_ = false;
  std::optional<Nanoseconds> first_time_;
  std::optional<FrameRate> guess_;  ///< 0/1 if the times told none.
};

}  // namespace cudafilters

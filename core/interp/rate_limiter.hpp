#pragma once

#include <cstdint>
#include <optional>

#include "core/interp/schedule.hpp"

namespace cudafilters {

/// Thins a stream out to a frame rate. It decides on each frame as it comes, and moves none.
class RateLimiter {
 public:
  /// Whether the frame at `time` is the first since another fell due. One without a time follows
  /// the last.
  bool keeps(std::optional<Nanoseconds> time, const Schedule::Rules& rules);

  void reset() { origin_.reset(); }

 private:
  FrameRate rate_;
  std::optional<Nanoseconds> origin_;
  Nanoseconds last_ = 0;   ///< Negated in reverse, as the origin is.
  std::int64_t kept_ = 0;  ///< Since the origin.
};

}  // namespace cudafilters

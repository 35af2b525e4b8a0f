#include "core/interp/rate_limiter.hpp"

#include <algorithm>
#include <cstdlib>

namespace cudafilters {

bool RateLimiter::keeps(std::optional<Nanoseconds> time, const Schedule::Rules& rules) {
  const Nanoseconds interval = rules.rate.time_of(1);
  // Jitter must not cost a frame where the caps say that all have room.
  if (rules.nominal >= interval || (!time && rules.nominal == 0)) {
    reset();
    return true;
  }
  last_ = std::min(last_ + rules.nominal, kLatestTime);
  if (time) last_ = rules.reverse ? -*time : *time;

  if (rules.rate != rate_) reset();
  const Nanoseconds lateness = origin_ ? last_ - *origin_ - rate_.time_of(kept_) : 0;
  // A turn that jitter has missed is made up for. Those of a gap are not, as that would be a burst.
  if (!origin_ || std::abs(lateness) / 2 >= interval) {
    rate_ = rules.rate;
    origin_ = last_;
    kept_ = 0;
  } else if (lateness < -std::min(rules.rounding, interval / 4)) {
    return false;
  }
  ++kept_;
  return true;
}

}  // namespace cudafilters

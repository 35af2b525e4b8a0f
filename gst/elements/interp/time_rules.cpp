#include "gst/elements/interp/time_rules.hpp"

#include <algorithm>

namespace cudafilters {
namespace {

/// A longer gap is more likely a clock that has jumped, and its frames could fill a disk.
constexpr Nanoseconds kLongestFill = 600 * GST_SECOND;

}  // namespace

Nanoseconds nominal_duration(FrameRate input, double speed) {
  if (input.frames == 0) return 0;
  return static_cast<Nanoseconds>(
      std::min<long double>(static_cast<long double>(input.time_of(1)) / speed, kLatestTime));
}

// Half a frame is left for jitter.
Nanoseconds max_input_gap(const InterpSettings& settings, FrameRate input) {
  if (GST_CLOCK_TIME_IS_VALID(settings.max_gap)) {
    return known(settings.max_gap).value_or(kLatestTime);
  }
  return std::clamp<Nanoseconds>(nominal_duration(input, 1) * 3 / 2, GST_SECOND, kLatestTime);
}

Schedule::Rules time_rules(const InterpSettings& settings, FrameRate input, FrameRate output,
                           const Retimer& retimer) {
  const GstSegment& bounds = retimer.segment();
  const bool timed = bounds.format == GST_FORMAT_TIME;
  return {.rate = output,
          .nominal = nominal_duration(input, retimer.rate()),
          .max_gap = static_cast<Nanoseconds>(retimer.length(max_input_gap(settings, input))),
          .longest_fill = settings.fill_gaps ? kLongestFill : 0,
          .rounding = static_cast<Nanoseconds>(retimer.length(kRounding)),
          .start = timed ? known(bounds.start).value_or(0) : 0,
          .stop = timed ? known(bounds.stop).value_or(kLatestTime) : kLatestTime,
          .reverse = bounds.rate < 0,
          .repeats = settings.mode == InterpMode::Repeat};
}

}  // namespace cudafilters

// What the settings of cudainterp mean for its schedule.
#pragma once

#include "core/interp/schedule.hpp"
#include "gst/elements/interp/retimer.hpp"
#include "gst/elements/interp/settings.hpp"

namespace cudafilters {

/// How long an input frame lasts in the output by its caps, or 0 at a variable rate.
Nanoseconds nominal_duration(FrameRate input, double speed);

/// What `max-gap` stands for, in the input's time.
Nanoseconds max_input_gap(const InterpSettings& settings, FrameRate input);

/// In the output's time.
Schedule::Rules time_rules(const InterpSettings& settings, FrameRate input, FrameRate output,
                           const Retimer& retimer);

}  // namespace cudafilters

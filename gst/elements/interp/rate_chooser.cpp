#include "gst/elements/interp/rate_chooser.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/util/error.hpp"
#include "gst/elements/interp/retimer.hpp"

namespace cudafilters {
namespace {

constexpr const char* kField = "framerate";
constexpr FrameRate kVariable{0, 1};
constexpr FrameRate kHighest{G_MAXINT, 1};

FrameRate lower_of(FrameRate first, FrameRate second) {
  return gst_util_fraction_compare(first.frames, first.seconds, second.frames, second.seconds) < 0
             ? first
             : second;
}

/// Of the rates that `fields` allow.
FrameRate nearest_rate(const GstStructure* fields, FrameRate rate) {
  if (gst_structure_has_field(fields, kField) == FALSE) return rate;
  const StructurePtr fixed(gst_structure_copy(fields));
  gst_structure_fixate_field_nearest_fraction(fixed.get(), kField, rate.frames, rate.seconds);
  gst_structure_get_fraction(fixed.get(), kField, &rate.frames, &rate.seconds);
  return rate;
}

void set_rates(GstStructure* fields, FrameRate least, FrameRate most) {
  if (least == most) {
    gst_structure_set(fields, kField, GST_TYPE_FRACTION, most.frames, most.seconds, nullptr);
  } else {
    gst_structure_set(fields, kField, GST_TYPE_FRACTION_RANGE, least.frames, least.seconds,
                      most.frames, most.seconds, nullptr);
  }
}

/// Frames over a second apart are a gap, and tell no rate.
FrameRate rate_of_interval(Nanoseconds interval) {
  FrameRate rate = kVariable;
  if (interval > 0 && interval <= GST_SECOND) {
    gst_video_guess_framerate(std::max<Nanoseconds>(interval, GST_SECOND / kMaxOutputRate),
                              &rate.frames, &rate.seconds);
  }
  return rate;
}

}  // namespace

CapsPtr with_possible_rates(GstPadDirection direction, const GstCaps* caps, RateLimits limits) {
  CapsPtr result(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    const auto add = [&](FrameRate least, FrameRate most) {
      GstCaps* part = gst_caps_copy_nth(caps, i);
      set_rates(gst_caps_get_structure(part, 0), least, most);
      result.reset(gst_caps_merge(result.release(), part));
    };
    const GstStructure* fields = gst_caps_get_structure(caps, i);
    // A variable rate may be any, so it limits nothing.
    const FrameRate least = limits.drop_only ? nearest_rate(fields, kVariable) : kVariable;
    if (direction == GST_PAD_SRC) {
      add(least, kHighest);
      if (least != kVariable) add(kVariable, kVariable);
    } else {
      const FrameRate most = least != kVariable ? nearest_rate(fields, kHighest) : kHighest;
      add(kVariable, lower_of(most, {limits.max_rate, 1}));
    }
  }
  return result;
}

void check_rate_limits(GstPad* source, const GstCaps* input, RateLimits limits) {
  if (limits == RateLimits{}) return;
  const CapsPtr possible = with_possible_rates(GST_PAD_SINK, input, limits);
  const FrameRate most = nearest_rate(gst_caps_get_structure(possible.get(), 0), kHighest);
  const CapsPtr wanted(gst_pad_peer_query_caps(source, nullptr));
  const guint choices = gst_caps_get_size(wanted.get());
  for (guint i = 0; i < choices; ++i) {
    const FrameRate least = nearest_rate(gst_caps_get_structure(wanted.get(), i), kVariable);
    if (lower_of(most, least) == least) return;
  }
  if (choices == 0) return;
  throw Error(Error::Kind::Settings, "Downstream needs more than the ", most.frames, "/",
              most.seconds, " frames a second that ",
              most == FrameRate{limits.max_rate, 1} ? "max-rate" : "drop-only",
              " allows. Change that property, or ask for a lower rate.");
}

void RateChooser::fixate(FrameRate input, GstStructure* output, RateLimits limits) {
  const FrameRate least = nearest_rate(output, kVariable);
  const bool is_free = least != nearest_rate(output, kHighest);
  // Frames that keep their times have no steadier rate than before.
  const bool guesses = input.frames == 0 && is_free && !(limits.drop_only && least == kVariable);
  needs_guess_ = guesses && !guess_;
  if (!needs_guess_) interrupt();

  const FrameRate wanted = guesses && guess_ ? lower_of(*guess_, {limits.max_rate, 1}) : input;
  FrameRate rate = nearest_rate(output, wanted);
  if (guesses && rate != wanted && least == kVariable) rate = kVariable;
  set_rates(output, rate, rate);
}

bool RateChooser::look_at(GstClockTime time) {
  if (!needs_guess_) return false;
  const std::optional<Nanoseconds> now = known(time);
  const std::optional<Nanoseconds> first = std::exchange(first_time_, now);
  if (now && !first) return false;
  guess_ = now && first ? rate_of_interval(std::abs(*now - *first)) : kVariable;
  needs_guess_ = false;
  return true;
}

}  // namespace cudafilters

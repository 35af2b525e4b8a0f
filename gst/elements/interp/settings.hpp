#pragma once

#include <cstdint>

#include "core/cadence/cadence.hpp"
#include "core/flow/operator.hpp"
#include "gst/base/properties.hpp"
#include "gst/elements/interp/frame_pair.hpp"
#include "gst/elements/interp/rate_chooser.hpp"

namespace cudafilters {

enum class CadenceMode : std::uint8_t { Keep, Auto };

struct InterpSettings : PictureSettings, RateLimits {
  double scene_threshold = kSceneChangeOfCut;
  bool attach_plane = false;
  double rate = 1;
  guint64 max_gap = GST_CLOCK_TIME_NONE;
  bool fill_gaps = false;
  CadenceMode cadence = CadenceMode::Keep;

  /// The inputs after a frame that have to come before all of its outputs can be made.
  [[nodiscard]] int awaited_frames() const {
    if (cadence == CadenceMode::Auto) return Cadence::kLookahead;
    return looks_ahead() ? 2 : 1;
  }

  guint64 in = 0;
  guint64 out = 0;
  guint64 drop = 0;
  guint64 duplicate = 0;
  guint64 interpolated = 0;
};

Properties<InterpSettings> interp_properties();

}  // namespace cudafilters

// Properties that mean the same in every element that has them.
#pragma once

#include "core/separable/plan.hpp"
#include "gst/base/properties.hpp"

namespace cudafilters {

inline constexpr PropertyInfo kAlphaInfo{"alpha", "Alpha", "What alpha means where pixels mix"};
GType alpha_mode_type();

inline constexpr PropertyInfo kChannelsInfo{"channels", "Channels", "What is filtered"};
GType filtered_channels_type();

inline constexpr PropertyInfo kSourcePlaneInfo{
    "source-plane", "Source plane",
    "A float plane of the frame to work on, in place of the picture", Changes::UpToReady};

struct DepthSettings {
  int bit_depth = -1;
};

/// Every element has this one.
struct InputDepth : Configured<DepthSettings> {
  static Properties<Settings> properties();
};

}  // namespace cudafilters

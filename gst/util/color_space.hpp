#pragma once

#include <gst/video/video.h>

#include "core/color/color_space.hpp"

namespace cudafilters {

/// `completed` is what `completed_video_info` makes of `caps`.
ColorSpace color_space_of(const GstVideoInfo& completed, const GstCaps* caps);

Transfer transfer_of(GstVideoTransferFunction transfer);
Primaries primaries_of(GstVideoColorPrimaries primaries);

}  // namespace cudafilters

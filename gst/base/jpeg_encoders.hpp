// JPEG encoders accept any colorimetry, but neither convert nor store it.
#pragma once

#include <gst/gst.h>

#include "gst/util/video_format.hpp"

namespace cudafilters {

/// Whether the frames of `source` reach one unconverted, and no analyser measures their levels.
bool serves_only_jpeg_levels(GstPad* source);

/// Warns if `source` is the plugin's last pad before one, which would misread `video`.
void warn_of_misreading_encoder(GstPad* source, const VideoFormat& video);

}  // namespace cudafilters

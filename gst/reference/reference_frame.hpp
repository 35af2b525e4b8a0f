#pragma once

#include "gst/memory/frame.hpp"

namespace cudafilters {

/// A copy of any raw picture, whose luma means what it means in `stream`.
/// Throws if `sample` holds no whole picture of the stream's size.
Frame reference_frame(GstSample* sample, const VideoFormat& stream);

}  // namespace cudafilters

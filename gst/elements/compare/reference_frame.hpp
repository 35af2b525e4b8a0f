#pragma once

#include "gst/memory/frame.hpp"

namespace cudafilters {

/// A copy of any raw picture after `rotation`, whose luma means what it means in `stream`.
/// Throws if `sample` holds no whole picture that then has the stream's size.
Frame reference_frame(GstSample* sample, Orientation rotation, const VideoFormat& stream,
                      GstElement* element);

}  // namespace cudafilters

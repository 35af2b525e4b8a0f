#pragma once

#include <gst/gst.h>

#include <span>

#include "core/image.hpp"

namespace cudafilters {

/// Adds the boxes as analytics object detections, in builds that have the analytics feature.
/// With no boxes the meta is still attached: it says that nothing was found.
void attach_detections(GstBuffer* buffer, const char* type, std::span<const Rect> boxes);

}  // namespace cudafilters

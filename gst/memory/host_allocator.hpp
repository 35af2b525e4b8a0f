#pragma once

#include <gst/gst.h>

namespace cudafilters {

/// Zeroed system memory, or null when there is none: GStreamer's own allocator aborts the process.
GstAllocator* host_allocator();

}  // namespace cudafilters

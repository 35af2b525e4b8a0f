#pragma once

#include "gst/util/handles.hpp"

namespace cudafilters {

/// A video pool that keeps to `allocator`, whatever its configuration names.
PoolPtr create_frame_pool(GstAllocator* allocator);

}  // namespace cudafilters

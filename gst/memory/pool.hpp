#pragma once

#include "gst/base/handles.hpp"

namespace cudafilters {

/// A video pool that keeps to `allocator`, whatever its configuration names; null is system memory.
/// The padding of its frames starts out as zeros.
PoolPtr create_frame_pool(GstAllocator* allocator);

}  // namespace cudafilters

// Our GstMemory: a Mirror that travels under plain video/x-raw caps.
#pragma once

#include <memory>

#include "core/memory/mirror.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

/// Freed memory goes to the allocator's own list, since pools discard any that was shared.
ObjectPtr<GstAllocator> create_mirror_allocator(std::shared_ptr<Queues> queues);

/// Frees what has been on that list for more than `most_rounds` of these calls.
void age_spare_mirrors(GstAllocator* allocator, int most_rounds);

/// Frees all that is on it, and all that comes back later. Any memory keeps its allocator alive.
void stop_keeping_spare_mirrors(GstAllocator* allocator);

/// Null unless `buffer` is one memory of ours. Its bytes start at the memory's offset.
Mirror* sole_mirror(GstBuffer* buffer);

}  // namespace cudafilters

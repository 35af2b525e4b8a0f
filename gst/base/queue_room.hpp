#pragma once

#include <gst/gst.h>

namespace cudafilters {

/// Lets a stock `queue` take `frames` more than its default limits would, or fewer again if that is
/// negative. Callers add up. A queue that leaks, or has any limit of the application's, stays as
/// it is.
void add_room_to_queue(GstElement* queue, int frames);

}  // namespace cudafilters

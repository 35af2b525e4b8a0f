#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_resize(GstPlugin* plugin);

}  // namespace cudafilters

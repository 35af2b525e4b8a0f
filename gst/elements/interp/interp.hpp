#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_interp(GstPlugin* plugin);

}  // namespace cudafilters

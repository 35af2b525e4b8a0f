#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_compare(GstPlugin* plugin);

}  // namespace cudafilters

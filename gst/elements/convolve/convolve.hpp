#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_convolve(GstPlugin* plugin);

}  // namespace cudafilters

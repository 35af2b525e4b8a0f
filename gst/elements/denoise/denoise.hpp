#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_denoise(GstPlugin* plugin);

}  // namespace cudafilters

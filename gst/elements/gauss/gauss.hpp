#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_gauss(GstPlugin* plugin);

}  // namespace cudafilters

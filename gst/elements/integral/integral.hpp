#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_integral(GstPlugin* plugin);

}  // namespace cudafilters

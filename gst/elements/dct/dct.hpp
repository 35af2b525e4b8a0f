#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_dct(GstPlugin* plugin);

}  // namespace cudafilters

#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_morph(GstPlugin* plugin);

}  // namespace cudafilters

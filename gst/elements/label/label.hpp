#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_label(GstPlugin* plugin);

}  // namespace cudafilters

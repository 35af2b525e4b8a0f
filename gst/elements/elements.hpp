#pragma once

#include <gst/gst.h>

namespace cudafilters {

bool register_compare(GstPlugin* plugin);
bool register_convolve(GstPlugin* plugin);
bool register_dct(GstPlugin* plugin);
bool register_gauss(GstPlugin* plugin);
bool register_integral(GstPlugin* plugin);
bool register_interp(GstPlugin* plugin);
bool register_label(GstPlugin* plugin);
bool register_resize(GstPlugin* plugin);

}  // namespace cudafilters

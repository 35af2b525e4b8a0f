#pragma once

#include <gst/gst.h>

namespace demo {

/// Makes `appsrc` play a few seconds of bright discs that cross a dark, tiled floor.
void play_scene(GstElement* appsrc);

}  // namespace demo

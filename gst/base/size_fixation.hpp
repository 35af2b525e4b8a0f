#pragma once

#include <gst/gst.h>

namespace cudafilters {

/// Fixes the width, height and pixel aspect ratio of `to` as videoscale does.
///
/// The picture keeps its shape if `to` allows; after that its height, and then its width.
/// `to` has a pixel-aspect-ratio field.
void fixate_size(const GstStructure* from, GstStructure* to);

}  // namespace cudafilters

#pragma once

#include <gst/gst.h>

#include "core/image/image.hpp"

namespace cudafilters {

/// Fixes the width, height and pixel aspect ratio of `to` as videoscale does.
///
/// The picture keeps its shape if `to` allows; after that its height, and then its width.
/// `source_pixel` is the shape of its pixels, and `to` has a pixel-aspect-ratio field.
void fixate_size(Size source, Size source_pixel, GstStructure* to);

}  // namespace cudafilters

// The two ways to name a part of a frame: upstream's GstVideoCropMeta, and a property.
#pragma once

#include <optional>
#include <span>

#include "gst/memory/frame.hpp"

namespace cudafilters {

/// What a buffer's crop meta names. Throws if that leaves the frame, which may be larger than
/// the caps say.
std::optional<Rect> meta_crop(GstBuffer* buffer, const VideoFormat& format);

/// All that a frame with a crop meta stores, without that meta.
Frame uncropped(Frame frame);

/// `numbers` are none, or x, y, width and height within `picture`. Throws for anything else.
Rect part_of(Rect picture, std::span<const double> numbers);

}  // namespace cudafilters

// Colorimetry as decoders give it: often a range or a matrix, and nothing else.
//
// GStreamer misreads such caps. It drops the range along with an unknown matrix, and its converter
// takes an unknown range for the full one. So we fill in each field by itself, and pass on caps
// that name the result.
#pragma once

#include <gst/video/video.h>

#include <optional>
#include <string>

#include "gst/util/handles.hpp"

namespace cudafilters {

/// Reads fixed caps, and fills in what they leave unknown of colorimetry and chroma site.
std::optional<GstVideoInfo> completed_video_info(const GstCaps* caps);

/// As caps spell it.
std::string name_of(const GstVideoColorimetry& colorimetry);

/// `inputs`, followed by the same pictures under their completed colorimetry.
CapsPtr with_completed_colorimetry(CapsPtr inputs);

/// The inverse: `inputs`, followed by all whose colorimetry completes to theirs.
CapsPtr with_partial_colorimetry(CapsPtr inputs);

/// Those of the output's `candidates` that every element reads as the colours of `input`, or all
/// if there are none. They keep its name where they can, since muxers refuse one that changes.
CapsPtr preferring_colorimetry_of(const GstCaps* input, CapsPtr candidates, bool resized = false);

}  // namespace cudafilters

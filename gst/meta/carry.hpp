#pragma once

#include <gst/video/video.h>

#include "core/image.hpp"

namespace cudafilters {

/// The whole input picture lands in `area` of the output.
struct Geometry {
  const GstVideoInfo& from;
  const GstVideoInfo& to;
  Rect area;
};

/// Gives a new frame the times, flags and metas of the one that it was made from.
/// Metas about memory stay behind, as do those about positions that cannot follow `geometry`.
void carry_metadata(GstBuffer* from, GstBuffer* to, const Geometry& geometry);

/// Removes what may appear only once in a stream: captions, timecodes and ancillary data.
void remove_unrepeatable_metas(GstBuffer* buffer);

}  // namespace cudafilters

#pragma once

#include <gst/video/video.h>

#include "core/resize/placement.hpp"

namespace cudafilters {

/// How a new frame was made from another.
struct Geometry {
  /// Every pixel stays where it is.
  static Geometry unchanged(const GstVideoInfo& from, const GstVideoInfo& to);

  [[nodiscard]] Size from_size() const { return {from.width, from.height}; }
  [[nodiscard]] Size to_size() const { return {to.width, to.height}; }
  [[nodiscard]] bool moves_pixels() const;

  GstVideoInfo from;
  GstVideoInfo to;
  Placement placement;
};

/// These give `to` a meta of `from` by the meta's own transform. A move says whether it could.
void copy_meta(GstMeta* meta, GstBuffer* from, GstBuffer* to);
bool move_meta(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Geometry& geometry);

}  // namespace cudafilters

// A mark on frames that lack some of what a detector found, so that a privacy blur does not take
// the rest for all. It outlasts the evidence, which goes when boxes are moved or copied.
#pragma once

#include <gst/gst.h>

namespace cudafilters {

void register_lost_boxes_meta();

void mark_lost_boxes(GstBuffer* buffer);

/// Whether it has the mark, or a box that cannot be read.
bool has_lost_boxes(GstBuffer* buffer);

/// For when the boxes of `from` have been copied or moved to `to`.
inline void carry_loss_of_boxes(GstBuffer* from, GstBuffer* to) {
  if (has_lost_boxes(from)) mark_lost_boxes(to);
}

}  // namespace cudafilters

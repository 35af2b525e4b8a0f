// A buffer's boxes of both kinds: its ROI metas, and then its analytics detections.
#pragma once

#include <gst/video/video.h>

#include <optional>
#include <vector>

#include "gst/meta/detections.hpp"

namespace cudafilters {

Rect box_of(const GstVideoRegionOfInterestMeta& roi);

/// Gives `to` a copy of `roi` that lies at `box`.
void add_roi(const GstVideoRegionOfInterestMeta& roi, GstBuffer* to, Rect box);

/// A tilted box counts as the upright one round it.
std::vector<Rect> boxes_of(GstBuffer* buffer);

/// The same with their types. A ROI meta's confidence is that of its parameters, or else 1.
std::vector<FoundBox> found_boxes(GstBuffer* buffer);

/// Whether a meta says what a detector found, even if that is nothing.
bool has_detection_meta(GstBuffer* buffer);

/// One for each box. A box without a place is left out.
using Places = std::vector<std::optional<Rect>>;

/// Adds the boxes of `from` to those of `to`, with all that describes them, at new `places`.
void add_boxes(GstBuffer* from, GstBuffer* to, const Places& places);

/// With all that describes them.
void remove_boxes(GstBuffer* buffer);

}  // namespace cudafilters

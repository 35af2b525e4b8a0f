#pragma once

#include <gst/gst.h>

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/resize/placement.hpp"

namespace cudafilters {

struct FoundBox {
  Rect box;
  GQuark type;
  float confidence;
};

/// Adds the boxes as analytics object detections, in builds that have the analytics feature.
/// They replace any earlier ones of that type. With no boxes the meta is still attached: it says
/// that nothing was found.
void attach_detections(GstBuffer* buffer, const char* type, std::span<const Rect> boxes);

/// These do for detections what those of gst/meta/boxes.hpp do for all boxes.
std::vector<FoundBox> detections_of(GstBuffer* buffer);
void add_detections(GstBuffer* from, GstBuffer* to, std::span<const std::optional<Rect>> places);
bool has_analytics(GstBuffer* buffer);
void remove_analytics(GstBuffer* buffer);

/// Whether an entry has no type, as in the copies of GStreamer 1.28.1, or an angle is no number.
bool has_unreadable_analytics(GstBuffer* buffer);

/// Copies `meta` if it is an analytics meta that this build can read, and says whether it is.
/// The copy that GStreamer 1.28.1 makes has lost its detections.
bool copy_analytics(GstMeta* meta, GstBuffer* from, GstBuffer* to);

/// Moves a meta to another buffer as GStreamer does, and says whether it could.
using MetaTransform = std::function<bool(GstMeta* meta, GstBuffer* from, GstBuffer* to)>;

/// Gives `to` an analytics meta whose detections have followed the picture. Those that left it are
/// dropped, with what describes only them. Says whether `meta` is one that this build can read.
bool move_analytics(GstMeta* meta, GstBuffer* from, GstBuffer* to, const Placement& placement,
                    const MetaTransform& own_transform);

}  // namespace cudafilters

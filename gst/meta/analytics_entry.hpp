// Single entries of an analytics meta, whose layout is private to GStreamer.
#pragma once

#include <gst/analytics/analytics.h>

#include <optional>

#include "gst/meta/analytics.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters::analytics {

using Meta = GstAnalyticsRelationMeta;
using Entry = GstAnalyticsMtd;

/// Growing a meta entry by entry takes cubic time.
Meta* add_meta_with_room(GstBuffer* buffer, gsize entries);

/// Null for an entry that cannot be read.
const GstAnalyticsMtdImpl* kind_of(Entry entry);

/// Empty for another kind of entry.
std::optional<Detection> detection_in(Entry entry);
Entry add_detection(Meta* meta, const Detection& detection);

/// Keeps whatever else the entry holds.
void change_detection(Entry entry, const Detection& detection);

/// `from` and `to` are the buffers of the two metas.
Entry add_copy(Entry entry, GstBuffer* from, Meta* meta, GstBuffer* to);

/// An entry that says nothing, and keeps the ids of the later ones as they were.
Entry add_vacancy(Meta* meta);

/// An entry other than a detection, after its own code has moved it with the picture.
class MovedEntry {
 public:
  /// Empty if it cannot follow.
  static std::optional<MovedEntry> of(Entry entry, GstBuffer* from, const Geometry& geometry);

  /// Puts it in the place of `copy`, which is a copy of the entry before the move.
  void replace(Entry copy);

 private:
  BufferPtr buffer_;  ///< Null if the entry has no position.
};

}  // namespace cudafilters::analytics

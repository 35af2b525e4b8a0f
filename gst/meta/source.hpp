// The meta in which a frame rides along with a resized one. docs/metadata.md describes its fields.
#pragma once

#include "core/resize/placement.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

inline constexpr const char* kSourceMeta = "CudaFiltersSource";

struct Source {
  BufferPtr buffer;
  BufferPtr staged;  ///< May be null; see `Frame`.
  CapsPtr caps;
  Placement placement;
  Size resized;
  bool rearranged = false;  ///< Whether the resized picture has left its placement since.
  bool hidden = false;      ///< Whether a privacy blur has worked on it.
};

void register_source_meta();

/// Replaces an earlier one, which stays on the buffer that it holds.
void attach_source(GstBuffer* buffer, const Source& source);

bool has_source(GstBuffer* buffer);

/// These do nothing if there is none.
void mark_source_rearranged(GstBuffer* buffer);
void mark_source_hidden(GstBuffer* buffer);

/// Throws if there is none, or if a field is missing or wrong.
Source source_of(GstBuffer* buffer);

}  // namespace cudafilters

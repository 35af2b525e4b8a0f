// The custom metas in which results go downstream. docs/metadata.md describes their fields.
#pragma once

#include <cstddef>
#include <span>

#include "core/label/regions.hpp"
#include "gst/base/handles.hpp"

namespace cudafilters {

void register_result_metas();

/// `rows` are the first of `count` regions. Replaces those of an earlier element.
void attach_regions(GstBuffer* buffer, std::span<const Region> rows, std::size_t count, Size frame);

/// `pixels` holds the rows of `plane`. Replaces an earlier plane of the same name.
void attach_plane(GstBuffer* buffer, const char* name, const char* type, const Plane& plane,
                  GstBuffer* pixels);

/// For a frame that inherited results but has other pixels.
void remove_results(GstBuffer* buffer);

}  // namespace cudafilters

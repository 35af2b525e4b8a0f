// The custom metas in which results go downstream. docs/metadata.md describes their fields.
#pragma once

#include <cstddef>
#include <span>

#include "core/label/regions.hpp"
#include "gst/memory/frame.hpp"

namespace cudafilters {

void register_result_metas();

/// `rows` are the first of `count` regions. Replaces those of an earlier element.
void attach_regions(GstBuffer* buffer, std::span<const Region> rows, std::size_t count, Size frame);

/// Gives `to`, a frame of `size`, the table of `from` with its rows moved, if there is one.
void move_regions(GstBuffer* from, GstBuffer* to, const Placement& placement, Size size);

/// Whether the buffer has a table of regions that is empty, which says that nothing was found.
bool has_no_regions(GstBuffer* buffer);

/// Whether `meta`, which is on `buffer`, is that table.
bool is_table_of_no_regions(const GstMeta* meta, GstBuffer* buffer);

/// Copies such a table.
void keep_no_regions(GstBuffer* from, GstBuffer* to);

/// Replaces an earlier plane of the same name.
void attach_plane(GstBuffer* buffer, const char* name, const char* type, const OwnedPlane& plane);

/// The `type` of a plane of unsigned integers.
const char* unsigned_type(SampleType sample);

struct PlaneKind {
  const char* name;
  const char* type;
  int channels;
  int pixel_bytes;
};

/// The bytes of a plane that rides along with `frame`, as a GRAY8 frame of their own. Throws if it
/// is of another kind or size, and with `advice` if there is none.
Frame plane_of(const Frame& frame, const PlaneKind& kind, const char* advice);

inline constexpr const char* kMaskPlane = "mask";

Frame mask_of(const Frame& frame);

void remove_plane(GstBuffer* buffer, const char* name);

/// For a frame that inherited results but has other pixels.
void remove_results(GstBuffer* buffer);

}  // namespace cudafilters

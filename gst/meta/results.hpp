// The custom metas in which results go downstream. docs/metadata.md describes their fields.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/label/regions.hpp"
#include "core/resize/placement.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

/// A result that can ride along with a frame. The view's address serves only the job that made it.
struct OwnedPlane {
  BufferPtr values;
  Plane view;
};

void register_result_metas();

/// The rows are the first of `count` regions. Replaces those of an earlier element.
void attach_regions(GstBuffer* buffer, const RegionTable& table, std::size_t count, Size frame);

/// Gives `to`, a frame of `size`, the table of `from` with its rows moved, if there is one.
void move_regions(GstBuffer* from, GstBuffer* to, const Placement& placement, Size size);

/// Whether the buffer has a table of regions that is empty, which says that nothing was found.
bool has_no_regions(GstBuffer* buffer);

/// Whether `meta`, which is on `buffer`, is that table.
bool is_table_of_no_regions(const GstMeta* meta, GstBuffer* buffer);

/// Copies such a table.
void keep_no_regions(GstBuffer* from, GstBuffer* to);

/// Replaces an earlier plane of the same name.
void attach_plane(GstBuffer* buffer, const char* name, const OwnedPlane& plane);

/// As a plane's `type` spells it.
const char* name_of(DataType type);
std::optional<DataType> data_type_named(const char* name);

std::vector<std::string> plane_names(GstBuffer* buffer);

/// Null if the buffer has no plane of that name. An application may have written anything there.
const GValue* plane_field(GstBuffer* buffer, const char* name);

inline constexpr const char* kMaskPlane = "mask";
inline constexpr const char* kDctPlane = "dct";
inline constexpr std::array kFlowPlanes{"flow-forward", "flow-backward"};

void remove_plane(GstBuffer* buffer, const char* name);

/// Planes and tensors, for a frame that hides what they show.
void remove_pixel_results(GstBuffer* buffer);

/// For a frame that inherited results but has other pixels.
void remove_results(GstBuffer* buffer);

}  // namespace cudafilters

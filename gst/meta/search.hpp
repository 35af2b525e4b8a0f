// The meta in which a detector says where it looked, and for what. See docs/metadata.md.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/image/image.hpp"
#include "gst/meta/box_types.hpp"

namespace cudafilters {

inline constexpr const char* kSearchMeta = "CudaFiltersExamined";

struct Search {
  std::string type;
  std::optional<Rect> area = std::nullopt;  ///< Empty for all of the frame.
  bool inferred = false;  ///< From a box of that type; the detector did not say so.

  bool operator==(const Search&) const = default;
};

/// The whole frame, whatever its size.
inline constexpr Rect kEverywhere{0, 0, kMaxFrameSide, kMaxFrameSide};

void register_search_meta();

std::vector<Search> searches_of(GstBuffer* buffer);

/// Beside any that the buffer has.
void add_searches(GstBuffer* buffer, std::span<const Search> searches);

}  // namespace cudafilters

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/image/image.hpp"
#include "core/label/shape.hpp"
#include "core/label/task.hpp"
#include "core/resize/placement.hpp"

namespace cudafilters {

/// A region's measurements as integers, so that they do not depend on the order of summing.
struct RegionSums {
  std::uint32_t label = 0;
  std::uint32_t area = 0;
  std::uint64_t x = 0;
  std::uint64_t y = 0;
  std::uint64_t luma = 0;
  int left = kMaxFrameSide;
  int top = kMaxFrameSide;
  int right = -1;  ///< Inclusive, as is `bottom`.
  int bottom = -1;

  [[nodiscard]] Rect box() const { return {left, top, right - left + 1, bottom - top + 1}; }
  bool operator==(const RegionSums&) const = default;
};

/// What the host has to know of a task's kept regions to size their tables.
struct RegionCount {
  std::uint32_t count;
  std::uint32_t largest_area;
};

/// The regions that a rule keeps in one picture.
struct Labelling {
  std::uint32_t count = 0;

  /// The first `max_regions` in order, and then the `max_boxes` largest of the rest.
  std::span<const RegionSums> measured;
  std::span<const ShapeSums> shapes;  ///< Of the same regions, if the rule asks for them.
};

/// A row of the public region table. Fields are only ever appended.
struct Region {
  std::uint32_t label;
  std::uint32_t x;
  std::uint32_t y;
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t area;
  double cx;
  double cy;
  double mean;
  std::uint32_t touches_border;
  std::uint32_t reserved;
};

struct RegionTable {
  std::vector<Region> rows;
  std::optional<std::vector<RegionShape>> shapes;  ///< One for each row.
};

/// The rows of the regions that `rule` lists.
RegionTable tabulate(const Labelling& found, const LabelRule& rule, Size frame);

/// A row in a frame of `size` to which `placement` has taken the picture, unless it has left that.
/// Its area is scaled, and so only an estimate.
std::optional<Region> moved(Region row, const Placement& placement, Size size);

/// The `most` largest regions, largest first; of equals, the lower label.
std::vector<RegionSums> largest(std::span<const RegionSums> regions, std::size_t most);

}  // namespace cudafilters

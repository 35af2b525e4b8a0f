#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/image.hpp"

namespace cudafilters {

/// Which pixels are foreground, and which of them touch.
struct LabelRule {
  int threshold = 128;
  bool invert = false;
  bool diagonal = true;

  [[nodiscard]] CF_PORTABLE bool selects(int luma) const { return (luma >= threshold) != invert; }
};

/// A region's measurements as integers, so that they do not depend on the order of summing.
struct RegionSums {
  std::uint64_t x = 0;
  std::uint64_t y = 0;
  std::uint64_t luma = 0;
  std::uint32_t area = 0;
  int left = kMaxFrameSide;
  int top = kMaxFrameSide;
  int right = -1;  ///< Inclusive, as is `bottom`.
  int bottom = -1;

  /// The pixels of `row` from `begin` up to `end`.
  [[nodiscard]] CF_PORTABLE static RegionSums of_run(int row, int begin, int end,
                                                     std::uint64_t luma_sum) {
    const auto length = static_cast<std::uint32_t>(end - begin);
    return {static_cast<std::uint64_t>(begin + end - 1) * length / 2,
            static_cast<std::uint64_t>(row) * length,
            luma_sum,
            length,
            begin,
            row,
            end - 1,
            row};
  }

  [[nodiscard]] CF_PORTABLE RegionSums merged(const RegionSums& other) const {
    return {x + other.x,
            y + other.y,
            luma + other.luma,
            area + other.area,
            left < other.left ? left : other.left,
            top < other.top ? top : other.top,
            right > other.right ? right : other.right,
            bottom > other.bottom ? bottom : other.bottom};
  }

  [[nodiscard]] Rect box() const { return {left, top, right - left + 1, bottom - top + 1}; }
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

/// The rows of the first `most` regions.
std::vector<Region> tabulate(std::span<const RegionSums> regions, std::size_t most, Size frame);

/// The indices of the `most` largest regions, largest first; of equals, the lower label.
std::vector<std::uint32_t> largest(std::span<const RegionSums> regions, std::size_t most);

}  // namespace cudafilters

#include "core/label/regions.hpp"

#include <algorithm>

namespace cudafilters {

std::vector<Region> tabulate(std::span<const RegionSums> regions, std::size_t most, Size frame) {
  const std::span listed = regions.first(std::min(most, regions.size()));
  std::vector<Region> rows;
  rows.reserve(listed.size());
  for (const RegionSums& sums : listed) {
    const Rect box = sums.box();
    const auto mean = [&](std::uint64_t sum) { return static_cast<double>(sum) / sums.area; };
    const bool touches_border = sums.left == 0 || sums.top == 0 || sums.right == frame.width - 1 ||
                                sums.bottom == frame.height - 1;
    rows.push_back({.label = sums.label,
                    .x = static_cast<std::uint32_t>(box.x),
                    .y = static_cast<std::uint32_t>(box.y),
                    .width = static_cast<std::uint32_t>(box.width),
                    .height = static_cast<std::uint32_t>(box.height),
                    .area = sums.area,
                    .cx = mean(sums.x),
                    .cy = mean(sums.y),
                    .mean = mean(sums.luma),
                    .touches_border = touches_border ? 1U : 0U,
                    .reserved = 0});
  }
  return rows;
}

std::vector<RegionSums> largest(std::span<const RegionSums> regions, std::size_t most) {
  std::vector<RegionSums> result(std::min(most, regions.size()));
  std::ranges::partial_sort_copy(regions, result, [](const RegionSums& a, const RegionSums& b) {
    return a.area != b.area ? a.area > b.area : a.label < b.label;
  });
  return result;
}

}  // namespace cudafilters

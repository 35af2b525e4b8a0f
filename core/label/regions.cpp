#include "core/label/regions.hpp"

#include <algorithm>
#include <ranges>

namespace cudafilters {

std::vector<Region> tabulate(std::span<const RegionSums> regions, std::size_t most, Size frame) {
  std::vector<Region> rows;
  rows.reserve(std::min(most, regions.size()));
  for (const RegionSums& sums : regions | std::views::take(most)) {
    const Rect box = sums.box();
    const auto mean = [&](std::uint64_t sum) { return static_cast<double>(sum) / sums.area; };
    const bool touches_border = sums.left == 0 || sums.top == 0 || sums.right == frame.width - 1 ||
                                sums.bottom == frame.height - 1;
    rows.push_back({.label = static_cast<std::uint32_t>(rows.size() + 1),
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

std::vector<std::uint32_t> largest(std::span<const RegionSums> regions, std::size_t most) {
  std::vector<std::uint32_t> indices(std::min(most, regions.size()));
  std::ranges::partial_sort_copy(
      std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(regions.size())), indices,
      [&](std::uint32_t a, std::uint32_t b) {
        return regions[a].area != regions[b].area ? regions[a].area > regions[b].area : a < b;
      });
  return indices;
}

}  // namespace cudafilters

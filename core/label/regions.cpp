#include "core/label/regions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cudafilters {

RegionTable tabulate(const Labelling& found, const LabelRule& rule, Size frame) {
  const std::span listed = found.measured.first(std::min(found.count, rule.max_regions));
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
  if (!rule.measures_shape) return {std::move(rows), std::nullopt};
  std::vector<RegionShape> shapes(listed.size());
  std::ranges::transform(listed, found.shapes, shapes.begin(), shape_of);
  return {std::move(rows), std::move(shapes)};
}

std::optional<Region> moved(Region row, const Placement& placement, Size size) {
  const auto within_limit = [](std::uint32_t value) {
    return static_cast<int>(std::min<std::uint32_t>(value, kMaxFrameSide));
  };
  const std::optional<Rect> box =
      placement.forward_clipped({within_limit(row.x), within_limit(row.y), within_limit(row.width),
                                 within_limit(row.height)});
  if (!box || box->size().area() == 0) return std::nullopt;
  row.x = box->x;
  row.y = box->y;
  row.width = box->width;
  row.height = box->height;
  row.touches_border =
      static_cast<std::uint32_t>(box->x == 0 || box->y == 0 || box->x + box->width == size.width ||
                                 box->y + box->height == size.height);

  const double growth = static_cast<double>(placement.area.size().area()) /
                        static_cast<double>(placement.source.size().area());
  row.area =
      std::lround(std::clamp(row.area * growth, 1.0, static_cast<double>(box->size().area())));
  const Point centre = placement.forward(Point{row.cx + 0.5, row.cy + 0.5});
  row.cx = std::clamp<double>(centre.x - 0.5, box->x, box->x + box->width - 1);
  row.cy = std::clamp<double>(centre.y - 0.5, box->y, box->y + box->height - 1);
  return row;
}

std::vector<RegionSums> largest(std::span<const RegionSums> regions, std::size_t most) {
  // Whole numbers sort several times as fast. Regions of equal area lie in the order of their
  // labels.
  std::vector<std::uint64_t> keys(regions.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = std::uint64_t{~regions[i].area} << 32 | i;
  const std::span chosen = std::span(keys).first(std::min(most, keys.size()));
  std::ranges::nth_element(keys, keys.begin() + std::ssize(chosen));
  std::ranges::sort(chosen);
  std::vector<RegionSums> result(chosen.size());
  std::ranges::transform(chosen, result.begin(), [&](std::uint64_t key) {
    return regions[static_cast<std::uint32_t>(key)];
  });
  return result;
}

}  // namespace cudafilters

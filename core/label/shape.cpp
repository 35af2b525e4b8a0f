#include "core/label/shape.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/label/regions.hpp"

namespace cudafilters {
namespace {

using std::numbers::pi;

/// Of the pixels' positions.
struct Covariance {
  double xx;
  double xy;
  double yy;
};

/// The ellipse with the same second moments.
void fit_ellipse(const Covariance& moments, RegionShape& shape) {
  const auto [xx, xy, yy] = moments;
  const double gap = std::hypot(xx - yy, 2 * xy);
  const double larger = (xx + yy + gap) / 2;
  shape.major = 4 * std::sqrt(larger);
  shape.minor = larger > 0 ? 4 * std::sqrt(std::max(xx * yy - xy * xy, 0.0) / larger) : 0;
  shape.eccentricity = larger > 0 ? std::sqrt(std::min(gap / larger, 1.0)) : 0;
  if (xx == yy) {
    shape.orientation = xy > 0 ? pi / 4 : -pi / 4;
  } else {
    shape.orientation = std::atan2(2 * xy, yy - xx) / 2;
  }
}

}  // namespace

RegionShape shape_of(const RegionSums& region, const ShapeSums& sums) {
  const double area = region.area;
  // The two products nearly cancel and can pass 64 bits, so they are subtracted exactly.
  const auto central = [&](std::uint64_t products, std::uint64_t first, std::uint64_t second) {
    const __int128_t exact = __int128_t{products} * region.area - __int128_t{first} * second;
    return static_cast<double>(exact) / (area * area);
  };
  // Crofton's formula counts how often the lines of four directions enter the region.
  const double entries =
      2 * area - sums.straight_pairs + (2 * area - sums.diagonal_pairs) / std::numbers::sqrt2;
  RegionShape shape{};
  shape.perimeter = pi / 4 * entries;
  shape.circularity = 4 * pi * area / (shape.perimeter * shape.perimeter);
  shape.min = sums.least_luma;
  shape.max = sums.most_luma;
  fit_ellipse({central(sums.xx, region.x, region.x), central(sums.xy, region.x, region.y),
               central(sums.yy, region.y, region.y)},
              shape);
  return shape;
}

RegionShape moved(RegionShape shape, const Placement& placement) {
  const Point origin = placement.forward(Point{0, 0});
  const auto mapped = [&](double x, double y) {
    const Point end = placement.forward(Point{x, y});
    return Point{end.x - origin.x, end.y - origin.y};
  };
  const Point right = mapped(1, 0);
  const Point down = mapped(0, 1);
  if (right.x == 1 && down.y == 1) return shape;
  const double sine = std::sin(shape.orientation) / 4;
  const double cosine = std::cos(shape.orientation) / 4;
  const Point a = mapped(shape.major * sine, shape.major * cosine);
  const Point b = mapped(shape.minor * cosine, -shape.minor * sine);
  fit_ellipse({a.x * a.x + b.x * b.x, a.x * a.y + b.x * b.y, a.y * a.y + b.y * b.y}, shape);
  shape.perimeter *= std::sqrt(std::abs(right.x * down.y - right.y * down.x));
  return shape;
}

}  // namespace cudafilters

#include "core/resize/placement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

namespace cudafilters {
namespace {

/// From the fractions of a rectangle's sides to those of the rotated rectangle, and back.
Point mirrored(Point unit, Orientation orientation) {
  return {orientation.reverses_x ? 1 - unit.x : unit.x,
          orientation.reverses_y ? 1 - unit.y : unit.y};
}

Point swapped(Point unit, Orientation orientation) {
  return orientation.transposed ? Point{unit.y, unit.x} : unit;
}

Point fractions_of(Rect rect, Point point) {
  return {(point.x - rect.x) / rect.width, (point.y - rect.y) / rect.height};
}

Point point_in(Rect rect, Point unit) {
  return {rect.x + unit.x * rect.width, rect.y + unit.y * rect.height};
}

/// The start and length of the pixels nearest to the span between two edges.
std::pair<int, int> nearest_pixels(double one, double other) {
  constexpr double kFarthest = std::numeric_limits<int>::max() / 2.0;
  // The excess makes halves round up, whatever the last bit of the division was.
  const auto nearest = [&](double edge) {
    return static_cast<int>(std::floor(std::clamp(edge, -kFarthest, kFarthest) + 0.5 + 1e-9));
  };
  const int start = nearest(std::min(one, other));
  const int length = nearest(std::max(one, other)) - start;
  if (length > 0 || one == other) return {start, length};
  return {nearest((one + other) / 2 - 0.5), 1};
}

/// Says whether anything is left. A span without length is a point, and stays if it is inside.
bool clip_span(int& start, int& length, int low, int high) {
  const std::int64_t end = std::min<std::int64_t>(std::int64_t{start} + length, high);
  start = std::max(start, low);
  if (end < start || (end == start && length > 0)) return false;
  length = static_cast<int>(end - start);
  return true;
}

/// The largest part of `frame` whose width is `aspect` times its height.
Rect fit_inside(Size frame, double aspect, Align align) {
  const auto nearest = [](double length) { return std::max(std::round(length), 1.0); };
  const double width = nearest(frame.height * aspect);
  const double height = nearest(frame.width / aspect);
  // A side that negotiation rounded is no reason to shorten the other.
  if (width == frame.width || height == frame.height) return whole(frame);
  const Size size{static_cast<int>(std::min<double>(width, frame.width)),
                  static_cast<int>(std::min<double>(height, frame.height))};
  if (align == Align::TopLeft) return whole(size);
  return {(frame.width - size.width) / 2, (frame.height - size.height) / 2, size.width,
          size.height};
}

double aspect_of(Size size) { return static_cast<double>(size.width) / size.height; }

}  // namespace

Placement Placement::inverse() const { return {area, orientation.inverse(), source}; }

Point Placement::forward(Point point) const {
  return point_in(area, mirrored(swapped(fractions_of(source, point), orientation), orientation));
}

Point Placement::back(Point point) const {
  const Point unit = fractions_of(area, point);
  const Point inside{std::clamp(unit.x, 0.0, 1.0), std::clamp(unit.y, 0.0, 1.0)};
  return point_in(source, swapped(mirrored(inside, orientation), orientation));
}

Rect Placement::forward(Rect box) const {
  const Point one = forward(point_in(box, {0, 0}));
  const Point other = forward(point_in(box, {1, 1}));
  const auto [x, width] = nearest_pixels(one.x, other.x);
  const auto [y, height] = nearest_pixels(one.y, other.y);
  return {x, y, width, height};
}

std::optional<Rect> Placement::forward_clipped(Rect box) const {
  const bool visible = clip_span(box.x, box.width, source.x, source.x + source.width) &&
                       clip_span(box.y, box.height, source.y, source.y + source.height);
  return visible ? std::optional(forward(box)) : std::nullopt;
}

Rect Placement::forward_part(Rect part) const {
  return intersection(forward_clipped(part).value_or(Rect{}), area);
}

Placement place(Rect source, Orientation orientation, Size frame, double widening, Fit fit,
                Align align) {
  const Size rotated = orientation.rotate(source.size());
  Placement placement{source, orientation, whole(frame)};
  if (fit == Fit::Crop) {
    const Placement rotating{source, orientation, whole(rotated)};
    const Rect kept = fit_inside(rotated, aspect_of(frame) / widening, align);
    const Point one = rotating.back(point_in(kept, {0, 0}));
    const Point other = rotating.back(point_in(kept, {1, 1}));
    std::tie(placement.source.x, placement.source.width) = nearest_pixels(one.x, other.x);
    std::tie(placement.source.y, placement.source.height) = nearest_pixels(one.y, other.y);
  } else if (fit != Fit::Stretch) {
    placement.area = fit_inside(frame, aspect_of(rotated) * widening, align);
  }
  return placement;
}

}  // namespace cudafilters

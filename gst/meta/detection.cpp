#include "gst/meta/detection.hpp"

#include <cmath>
#include <numbers>

namespace cudafilters {
namespace {

/// Whether both axes scale alike, but for the rounding of sizes.
bool keeps_angles(const Placement& placement) {
  const Size from = placement.orientation.rotate(placement.source.size());
  const double horizontal = static_cast<double>(placement.area.width) / from.width;
  const double vertical = static_cast<double>(placement.area.height) / from.height;
  return std::abs(horizontal / vertical - 1) < 0.01;
}

float normalized_angle(double angle) {
  constexpr double kTurn = 2 * std::numbers::pi;
  const double rest = std::fmod(angle, kTurn);
  return static_cast<float>(rest < 0 ? rest + kTurn : rest);
}

}  // namespace

Rect Detection::outline() const {
  if (angle == 0) return box;
  const double cosine = std::abs(std::cos(angle));
  const double sine = std::abs(std::sin(angle));
  const double width = box.width * cosine + box.height * sine;
  const double height = box.width * sine + box.height * cosine;
  const auto nearest = [](double value) {
    return static_cast<int>(std::round(clamp<double>(value, G_MININT, G_MAXINT)));
  };
  return {nearest(box.x + (box.width - width) / 2), nearest(box.y + (box.height - height) / 2),
          nearest(width), nearest(height)};
}

Detection Detection::placed_at(Rect place) const {
  return place == outline() ? *this : Detection{type, place, 0, confidence};
}

std::optional<Detection> Detection::moved(const Placement& placement) const {
  const std::optional<Rect> visible = placement.forward_clipped(outline());
  if (!visible) return std::nullopt;
  if (angle == 0 || !keeps_angles(placement)) return Detection{type, *visible, 0, confidence};
  // Clipping would move the centre that a tilted box rotates about.
  return Detection{type, placement.forward(box),
                   normalized_angle(placement.orientation.is_reflection() ? -angle : angle),
                   confidence};
}

}  // namespace cudafilters

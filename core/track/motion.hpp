// Where a box is going.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/resize/placement.hpp"

namespace cudafilters {

/// A box between pixels.
struct RealBox {
  static RealBox of(Rect box) {
    return {{box.x + box.width / 2.0, box.y + box.height / 2.0},
            static_cast<double>(box.width),
            static_cast<double>(box.height)};
  }

  [[nodiscard]] double left() const { return centre.x - width / 2; }
  [[nodiscard]] double right() const { return centre.x + width / 2; }
  [[nodiscard]] double top() const { return centre.y - height / 2; }
  [[nodiscard]] double bottom() const { return centre.y + height / 2; }

  /// By that share of its own size on each side.
  [[nodiscard]] RealBox grown(double share) const {
    return {centre, width * (1 + 2 * share), height * (1 + 2 * share)};
  }

  /// Intersection over union.
  [[nodiscard]] double overlap(const RealBox& other) const {
    const auto shared = [](double distance, double one, double another) {
      return std::clamp((one + another) / 2 - std::abs(distance), 0.0, std::min(one, another));
    };
    const double both = shared(centre.x - other.centre.x, width, other.width) *
                        shared(centre.y - other.centre.y, height, other.height);
    return both > 0 ? both / (width * height + other.width * other.height - both) : 0;
  }

  /// The nearest pixels. `Rect{}` if there are none.
  [[nodiscard]] Rect within(Size frame) const {
    const auto edge = [](double place, int side) {
      return static_cast<int>(std::lround(std::clamp<double>(place, 0, side)));
    };
    const int x = edge(left(), frame.width);
    const int y = edge(top(), frame.height);
    return intersection({x, y, edge(right(), frame.width) - x, edge(bottom(), frame.height) - y},
                        whole(frame));
  }

  Point centre;
  double width = 0;
  double height = 0;
};

/// A Kalman filter of constant velocity for the centre. Its variances are in units of a detector's
/// own, so it has no scale. The size is that of the last sighting, since a trend of it would soon
/// turn a box inside out.
class Motion {
 public:
  explicit Motion(const RealBox& first) : box_(first) {}

  [[nodiscard]] const RealBox& box() const { return box_; }

  /// To the next frame.
  void predict() {
    box_.centre.x += velocity_.x;
    box_.centre.y += velocity_.y;
    place_variance_ += 2 * covariance_ + velocity_variance_ + kAcceleration / 4;
    covariance_ += velocity_variance_ + kAcceleration / 2;
    velocity_variance_ += kAcceleration;
  }

  void correct(const RealBox& seen) {
    const Point error{seen.centre.x - box_.centre.x, seen.centre.y - box_.centre.y};
    const double place_gain = place_variance_ / (place_variance_ + 1);
    const double velocity_gain = covariance_ / (place_variance_ + 1);
    box_ = {{box_.centre.x + place_gain * error.x, box_.centre.y + place_gain * error.y},
            seen.width,
            seen.height};
    velocity_ = {velocity_.x + velocity_gain * error.x, velocity_.y + velocity_gain * error.y};
    velocity_variance_ -= velocity_gain * covariance_;
    covariance_ *= 1 - place_gain;
    place_variance_ *= 1 - place_gain;
  }

 private:
  /// In the long run the velocity then reflects about the last six frames.
  static constexpr double kAcceleration = 0.03;

  RealBox box_;
  Point velocity_;
  double place_variance_ = 1;
  double covariance_ = 0;
  double velocity_variance_ = 25;
};

}  // namespace cudafilters

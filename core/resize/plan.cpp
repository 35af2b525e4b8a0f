#include "core/resize/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace cudafilters {
namespace {

/// Sample i of a plane lies at (2 * step * i + origin) / 2 luma pixels, in both frames.
struct Axis {
  int in_size;
  int out_size;
  std::int64_t in_luma;
  std::int64_t out_luma;
  std::int64_t step;
  std::int64_t origin;

  [[nodiscard]] double ratio() const {
    return static_cast<double>(in_luma) / static_cast<double>(out_luma);
  }

  // An output's position as an exact fraction, where input j covers j to j + 1.
  [[nodiscard]] std::int64_t numerator(int output) const {
    return (2 * step * output + origin) * in_luma + (step - origin) * out_luma;
  }
  [[nodiscard]] std::int64_t denominator() const { return 2 * step * out_luma; }
  [[nodiscard]] double centre(int output) const {
    const double position =
        static_cast<double>(numerator(output)) / static_cast<double>(denominator());
    return std::clamp<double>(position, 0, in_size);
  }
};

double sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

/// A method's weight for an input at some distance from the output, in input samples.
class Kernel {
 public:
  Kernel(const ResizeParams& params, double ratio)
      : method_(params.method), scale_(params.antialias ? std::max(ratio, 1.0) : 1.0) {
    if (method_ == ResizeMethod::Area) scale_ = ratio;
  }

  [[nodiscard]] double reach() const {
    if (method_ == ResizeMethod::Area) return (scale_ + 1) / 2;
    if (method_ == ResizeMethod::Bilinear) return scale_;
    return (method_ == ResizeMethod::Bicubic ? 2 : 3) * scale_;
  }

  double operator()(double distance) const {
    if (distance >= reach()) return 0;
    const double x = distance / scale_;
    switch (method_) {
      case ResizeMethod::Area:
        return std::min({reach() - distance, scale_, 1.0});
      case ResizeMethod::Bilinear:
        return 1 - x;
      case ResizeMethod::Bicubic:
        return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((2.5 - 0.5 * x) * x - 4) * x + 2;
      default:
        return sinc(x) * sinc(x / 3);
    }
  }

 private:
  ResizeMethod method_;
  double scale_;
};

Taps empty_taps(const Axis& axis, int count) {
  return {.shape = {.in_size = axis.in_size,
                    .out_size = axis.out_size,
                    .count = count,
                    .period = axis.out_size,
                    .advance = 0},
          .first = {},
          .weights = {}};
}

Taps picking_taps(const Axis& axis, ResizeMethod method) {
  Taps taps = empty_taps(axis, 1);
  for (int i = 0; i < axis.out_size; ++i) {
    const std::int64_t index = method == ResizeMethod::Nearest
                                   ? axis.numerator(i) / axis.denominator()
                                   : i * axis.in_luma / axis.out_luma;
    taps.first.push_back(taps.shape.source_index(static_cast<int>(index)));
    taps.weights.push_back(1);
  }
  return taps;
}

// Windows are moved inside the axis and renormalised, so no tap meets the border.
Taps weighted_taps(const Axis& axis, const Kernel& kernel) {
  const int count = std::min(static_cast<int>(std::ceil(2 * kernel.reach())), axis.in_size);
  Taps taps = empty_taps(axis, count);
  std::vector<double> window(count);
  for (int i = 0; i < axis.out_size; ++i) {
    const double centre = axis.centre(i);
    const int first = std::clamp(static_cast<int>(std::floor(centre - kernel.reach() + 0.5)), 0,
                                 axis.in_size - count);
    for (int k = 0; k < count; ++k) window[k] = kernel(std::abs(first + k + 0.5 - centre));
    const double sum = std::reduce(window.begin(), window.end());
    taps.first.push_back(first);
    for (const double weight : window) taps.weights.push_back(static_cast<float>(weight / sum));
  }
  return taps;
}

SharedTaps axis_taps(const Axis& axis, const ResizeParams& params) {
  if (axis.in_luma == axis.out_luma) return identity_taps(axis.in_size);
  if (params.method == ResizeMethod::Nearest || params.method == ResizeMethod::Decimate) {
    return std::make_shared<Taps>(picking_taps(axis, params.method));
  }
  return std::make_shared<Taps>(weighted_taps(axis, Kernel(params, axis.ratio())));
}

/// Shrinks `length` to about `wanted` and returns where the centred span starts.
int centre_span(int& length, double wanted, int grid) {
  const int full = length;
  if (wanted > full - 1) return 0;
  length = std::min(std::max(static_cast<int>(std::lround(wanted / grid)), 1) * grid, full);
  return (full - length) / 2 / grid * grid;
}

}  // namespace

SeparablePlan plan_resize(const Format& format, Field field, const ResizeParams& params) {
  SeparablePlan plan;
  for (int i = 0; i < format.plane_count; ++i) {
    const PlaneFormat& plane = format.planes[i];
    const Size from = plane_size(plane, params.from, field);
    const Size to = plane_size(plane, params.to, field);
    const Axis x{from.width,      to.width,     params.from.width,
                 params.to.width, plane.step_x, params.site.cosited_x ? 1 : plane.step_x};
    Axis y{from.height,      to.height,    params.from.height,
           params.to.height, plane.step_y, params.site.cosited_y ? 1 : plane.step_y};
    if (field == Field::Bottom) y.origin += 2 * y.step;
    if (field != Field::Both) y.step *= 2;
    plan[i].stages = {{axis_taps(x, params), axis_taps(y, params)}};
  }
  return plan;
}

Rect fit_inside(Size frame, double aspect, Size grid) {
  Rect area{0, 0, frame.width, frame.height};
  area.x = centre_span(area.width, frame.height * aspect, grid.width);
  area.y = centre_span(area.height, frame.width / aspect, grid.height);
  return area;
}

}  // namespace cudafilters

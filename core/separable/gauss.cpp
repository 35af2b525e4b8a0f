// A small sigma is one FIR. A large one is reduced by a cubic B-spline, filtered at low
// resolution, and expanded by the same spline. The Gaussian has almost nothing above the low
// resolution's Nyquist limit, so this is the same filter to well within the tolerance.
#include "core/separable/gauss.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace cudafilters {
namespace {

constexpr int kSplineSpan = 4;
constexpr double kSplineVariance = 1.0 / 3;
constexpr int kMaxReduction = 32;

/// What each approximation may cost at a sample depth.
struct Accuracy {
  double tail_mass;      ///< Left out of the FIR.
  double reduced_sigma;  ///< The least sigma, in low-resolution samples.
};

Accuracy accuracy_for(SampleType sample) {
  if (sample.depth <= 8) return {.tail_mass = 3e-4, .reduced_sigma = 2.0};
  return {.tail_mass = 2e-5, .reduced_sigma = 3.5};
}

SharedTaps gaussian_fir(int size, double sigma, double tail_mass) {
  int radius = 0;
  while (sigma > 0 && std::erfc((radius + 0.5) / (sigma * std::numbers::sqrt2)) > tail_mass) {
    ++radius;
  }
  std::vector<double> weights(2 * static_cast<std::size_t>(radius) + 1, 1.0);
  for (int i = 1; i <= radius; ++i) {
    weights[radius - i] = weights[radius + i] = std::exp(-0.5 * i * i / (sigma * sigma));
  }
  const double sum = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= sum;
  return fir_taps(size, weights, radius);
}

double cubic_spline(double x) {
  const auto cube = [](double value) { return std::pow(std::max(value, 0.0), 3); };
  return (cube(2 - std::abs(x)) - 4 * cube(1 - std::abs(x))) / 6;
}

// Low-resolution sample j covers inputs (j - 4) * factor up to j * factor. The first and the last
// lie wholly outside the axis, so replicating them is the same as replicating its edges.
int reduced_size(int size, int factor) {
  return factor == 1 ? size : ceil_div(size, factor) + kSplineSpan + 1;
}

SharedTaps reduce_taps(int size, int factor) {
  if (factor == 1) return identity_taps(size);
  Taps taps{.shape = {.in_size = size,
                      .out_size = reduced_size(size, factor),
                      .count = kSplineSpan * factor,
                      .advance = factor},
            .first = {-kSplineSpan * factor},
            .weights = {}};
  for (int i = 0; i < taps.shape.count; ++i) {
    taps.weights.push_back(static_cast<float>(cubic_spline((i + 0.5) / factor - 2) / factor));
  }
  return std::make_shared<Taps>(std::move(taps));
}

SharedTaps expand_taps(int size, int factor) {
  if (factor == 1) return identity_taps(size);
  Taps taps{.shape = {.in_size = reduced_size(size, factor),
                      .out_size = size,
                      .count = kSplineSpan,
                      .period = factor},
            .first = std::vector(factor, 1),
            .weights = {}};
  for (int phase = 0; phase < factor; ++phase) {
    for (int i = 0; i < kSplineSpan; ++i) {
      taps.weights.push_back(static_cast<float>(cubic_spline((phase + 0.5) / factor + 1 - i)));
    }
  }
  return std::make_shared<Taps>(std::move(taps));
}

struct Axis {
  int size;
  int factor;
  SharedTaps fir;
};

Axis plan_axis(int size, double sigma, Accuracy accuracy) {
  const int factor = std::min(static_cast<int>(sigma / accuracy.reduced_sigma), kMaxReduction);
  if (factor < 4) return {size, 1, gaussian_fir(size, sigma, accuracy.tail_mass)};
  const double remaining = std::sqrt(std::pow(sigma / factor, 2) - 2 * kSplineVariance);
  return {size, factor, gaussian_fir(reduced_size(size, factor), remaining, accuracy.tail_mass)};
}

}  // namespace

SeparablePlan plan_gauss(const Format& format, Size frame, Field field, const GaussParams& params) {
  const Accuracy accuracy = accuracy_for(format.sample);
  SeparablePlan plan;
  for (int i = 0; i < format.plane_count; ++i) {
    const PlaneFormat& plane = format.planes[i];
    const Size size = plane_size(plane, frame, field);
    const int step_y = field == Field::Both ? plane.step_y : 2 * plane.step_y;
    const Axis x = plan_axis(size.width, params.sigma_x / plane.step_x, accuracy);
    const Axis y = plan_axis(size.height, params.sigma_y / step_y, accuracy);
    if (x.factor == 1 && y.factor == 1) {
      plan[i].stages = {{x.fir, y.fir}};
    } else {
      plan[i].stages = {{reduce_taps(x.size, x.factor), reduce_taps(y.size, y.factor)},
                        {x.fir, y.fir},
                        {expand_taps(x.size, x.factor), expand_taps(y.size, y.factor)}};
    }
  }
  return plan;
}

}  // namespace cudafilters

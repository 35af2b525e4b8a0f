#include "core/separable/gauss_kernel.hpp"

#include <algorithm>
#include <cmath>

namespace cudafilters {
namespace {

/// The rate of decay of NVIDIA's recursiveGaussian sample, times its sigma.
constexpr double kDericheRate = 1.695;

/// Here the taps have reached the identity and the central differences, and do not yet underflow.
constexpr double kLeastSigma = 0.05;

/// The kernel at `x`, and its derivatives but for a factor and a multiple of the kernel.
double shape(const GaussKernel& kernel, int order, double x) {
  const double sigma = std::max(kernel.sigma, kLeastSigma);
  if (kernel.kind == KernelKind::Gaussian) {
    return std::pow(x, order) * std::exp(-0.5 * x * x / (sigma * sigma));
  }
  const double distance = kDericheRate / sigma * std::abs(x);
  if (order == 0) return (1 + distance) * std::exp(-distance);
  return (order == 1 ? x : std::abs(x)) * std::exp(-distance);
}

std::vector<double> taps_within(const GaussKernel& kernel, int radius) {
  const auto sum_of = [radius](const auto& term) {
    double sum = 0;
    for (int x = -radius; x <= radius; ++x) sum += term(x);
    return sum;
  };
  const auto sum_of_shape = [&](int order) {
    return sum_of([&](int x) { return shape(kernel, order, x); });
  };
  const double excess = kernel.order == 2 ? sum_of_shape(2) / sum_of_shape(0) : 0;
  const auto tap = [&](int x) {
    return shape(kernel, kernel.order, x) - excess * shape(kernel, 0, x);
  };
  const double response =
      sum_of([&](int x) { return tap(x) * std::pow(x, kernel.order); }) / std::max(kernel.order, 1);

  std::vector<double> taps;
  for (int x = -radius; x <= radius; ++x) taps.push_back(tap(x) / response);
  return taps;
}

}  // namespace

std::vector<double> sample_kernel(const GaussKernel& kernel, double tail) {
  int radius = static_cast<int>(kernel.sigma * (kernel.kind == KernelKind::Gaussian ? 7 : 12)) + 1;
  const std::vector<double> whole = taps_within(kernel, radius);
  double allowed = 0;
  for (const double tap : whole) allowed += tail * std::abs(tap);
  for (auto outermost = whole.begin(); (allowed -= 2 * std::abs(*outermost)) >= 0; ++outermost) {
    --radius;
  }
  return taps_within(kernel, radius);
}

}  // namespace cudafilters

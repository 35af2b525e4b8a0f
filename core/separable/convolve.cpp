#include "core/separable/convolve.hpp"

#include <algorithm>
#include <cmath>

#include "core/util/error.hpp"

namespace cudafilters {
namespace {

/// Far inside the range of a float, and beyond any use: a level is 16 bits at most.
constexpr double kMaxGain = 1e15;

/// One axis, with its size taken out of the taps so that no float between the passes overflows.
struct Kernel {
  std::vector<double> weights;
  int anchor;
  int exponent;
};

Kernel checked_kernel(char axis, std::vector<double> weights, int anchor) {
  const auto count = static_cast<int>(weights.size());
  if (count < 1 || count > kMaxKernelTaps) {
    throw Error(Error::Kind::Settings, "kernel-", axis, " has ", count, " taps. Give 1 to ",
                kMaxKernelTaps, ".");
  }
  double largest = 0;
  for (int i = 0; i < count; ++i) {
    if (!std::isfinite(weights[i])) {
      throw Error(Error::Kind::Settings, "Tap ", i + 1, " of kernel-", axis,
                  " is not a finite number. Write numbers with a decimal point, as in <1,2.5,1>.");
    }
    largest = std::max(largest, std::abs(weights[i]));
  }
  if (anchor >= count || anchor < -1) {
    throw Error(Error::Kind::Settings, "anchor-", axis, " is ", anchor,
                ", outside the kernel. Give 0 to ", count - 1, ", or -1 for the centre.");
  }
  const int exponent = largest > 0 ? std::ilogb(largest) : 0;
  for (double& weight : weights) weight = std::ldexp(weight, -exponent);
  return {std::move(weights), anchor < 0 ? count / 2 : anchor, exponent};
}

}  // namespace

SeparablePlan plan_convolve(const Format& format, Size frame, Field field,
                            const ConvolveParams& params) {
  const Kernel x = checked_kernel('x', params.kernel_x, params.anchor_x);
  const Kernel y = checked_kernel('y', params.kernel_y, params.anchor_y);
  const double gain = std::ldexp(params.multiplier, x.exponent + y.exponent);
  if (std::abs(gain) > kMaxGain) {
    throw Error(Error::Kind::Settings, "The largest taps and the multiplier make a factor above ",
                kMaxGain, ". Lower the multiplier.");
  }
  SeparablePlan plan;
  for (int i = 0; i < format.plane_count; ++i) {
    const Size size = plane_size(format.planes[i], frame, field);
    plan[i].stages = {{fir_taps(size.width, x.weights, x.anchor, params.border),
                       fir_taps(size.height, y.weights, y.anchor, params.border)}};
    plan[i].epilogue = {.gain = static_cast<float>(gain),
                        .offset = static_cast<float>(params.offset)};
  }
  return plan;
}

}  // namespace cudafilters

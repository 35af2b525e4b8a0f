#include "core/separable/gauss.hpp"

#include <algorithm>
#include <cmath>

#include "core/separable/pyramid.hpp"
#include "core/util/error.hpp"

namespace cudafilters {
namespace {

/// How coarse the two approximations may be.
struct Accuracy {
  double tail;

  /// Sigma in samples of the lowest level. The pyramid's error falls with its fourth power.
  double least_sigma;
};

Accuracy accuracy_for(SampleType sample, const GaussParams& params) {
  // Deriche's kernel keeps more fine detail than the Gaussian.
  const bool is_gaussian = params.x.kind == KernelKind::Gaussian;
  const double margin = is_gaussian ? 1 : 1.5;
  const bool errors_show = sample.depth > (is_gaussian ? 10 : 8) || params.differentiates() ||
                           params.sharpen > 1 || params.unrounded;
  if (errors_show) return {1e-5, 3.5 * margin};
  // Both err by the same part of a level.
  return sample.depth > 8 ? Accuracy{5e-5, 2.75} : Accuracy{2e-4, 2 * margin};
}

/// Undoes the pyramid's own blur for any kernel, by a series in the three taps that take `variance`
/// off it. The factors are near those of the spline's inverse, set for the least error on
/// Deriche's.
std::vector<double> narrowed(const std::vector<double>& weights, double variance) {
  std::vector<double> sum(weights.size());
  for (const double factor : {0.6, 0.8, 1.0, 1.0}) {
    std::vector<double> next(sum.size() + 2);
    for (std::size_t i = 0; i < sum.size(); ++i) {
      next[i] -= sum[i] * variance / 2;
      next[i + 1] += sum[i] * variance;
      next[i + 2] -= sum[i] * variance / 2;
    }
    const std::size_t margin = (next.size() - weights.size()) / 2;
    for (std::size_t i = 0; i < weights.size(); ++i) next[margin + i] += factor * weights[i];
    sum = std::move(next);
  }
  return sum;
}

/// `step` is the distance between the axis's samples, in the pixels of `kernel`.
Descent plan_axis(int size, double step, GaussKernel kernel, Accuracy accuracy) {
  Descent axis{.size = size, .levels = 0, .weights = {}};
  // On a small level, longer taps cost less than two more stages. Deriche's kernel has no error
  // to spare for them.
  constexpr double kWorthAnotherLevel = 16;
  constexpr int kLeastLargeLevel = 512;
  double widest = kLevelStep * accuracy.least_sigma;
  while (kernel.sigma / step >= widest) {
    ++axis.levels;
    step *= kLevelStep;
    size /= kLevelStep;
    if (size < kLeastLargeLevel || kernel.kind != KernelKind::Gaussian) {
      widest = std::max(widest, kWorthAnotherLevel);
    }
  }
  kernel.sigma /= step;

  const double variance = added_variance(axis.levels);
  if (kernel.kind == KernelKind::Gaussian) {
    kernel.sigma = std::sqrt(kernel.sigma * kernel.sigma - variance);
  }
  axis.weights = sample_kernel(kernel, accuracy.tail);
  if (kernel.kind != KernelKind::Gaussian && axis.levels > 0) {
    axis.weights = narrowed(axis.weights, variance);
  }
  for (double& weight : axis.weights) weight /= std::pow(step, kernel.order);
  return axis;
}

int slot_of(Component component) {
  if (component == Component::Y || component == Component::R) return 0;
  if (component == Component::G) return 1;
  return component == Component::B ? 2 : Epilogue::kNone;
}

Epilogue epilogue_for(const PlaneFormat& plane, SampleType sample, const GaussParams& params) {
  Epilogue epilogue;
  if (params.differentiates()) {
    epilogue.gain = is_chroma(plane.components[0]) ? 0 : static_cast<float>(params.gain);
    epilogue.offset = static_cast<float>(sample.mid_level());
  } else if (params.sharpen > 0) {
    epilogue.weight = static_cast<float>(-params.sharpen);
    epilogue.input_weight = 1 - epilogue.weight;
  }
  for (int channel = 0; channel < plane.channels; ++channel) {
    epilogue.slots[channel] = slot_of(plane.components[channel]);
    if (params.differentiates() && !is_color(plane.components[channel])) {
      epilogue.kept_channel = channel;
    }
  }
  return epilogue;
}

}  // namespace

SeparablePlan plan_gauss(const Format& format, Size frame, Field field, const GaussParams& params) {
  if (params.differentiates() && params.sharpen > 0) {
    throw Error(Error::Kind::Settings,
                "A derivative cannot be sharpened. Set sharpen, or order-x and order-y, to 0.");
  }
  const Accuracy accuracy = accuracy_for(format.sample, params);
  SeparablePlan plan;
  for (int i = 0; i < format.plane_count; ++i) {
    const PlaneFormat& plane = format.planes[i];
    const Size size = plane_size(plane, frame, field);
    const int step_y = field == Field::Both ? plane.subsampling.y : 2 * plane.subsampling.y;
    plan[i].epilogue = epilogue_for(plane, format.sample, params);
    const bool is_constant = plan[i].epilogue.gain == 0 && is_chroma(plane.components[0]);
    plan[i].stages = pyramid_stages(
        plan_axis(size.width, plane.subsampling.x, is_constant ? GaussKernel{} : params.x,
                  accuracy),
        plan_axis(size.height, step_y, is_constant ? GaussKernel{} : params.y, accuracy));
    if (!params.differentiates()) plan[i].weights = alpha_layout(format, i, params.alpha);
  }
  if (params.channels == FilteredChannels::Luma) restrict_to_luma(plan, format);
  return plan;
}

}  // namespace cudafilters

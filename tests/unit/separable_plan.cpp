#include <numeric>

#include "core/separable/convolve.hpp"
#include "core/separable/gauss.hpp"
#include "core/util/error.hpp"
#include "tests/unit/suites.hpp"
#include "tests/unit/weights.hpp"

namespace cudafilters::test {
namespace {

/// With replicated edges.
Weights gaussian(int size, int centre, double sigma, KernelKind kind = KernelKind::Gaussian) {
  Weights weights(size);
  const int radius = static_cast<int>(14 * sigma) + 1;
  for (int offset = -radius; offset <= radius; ++offset) {
    const double x = std::abs(offset) / sigma;
    weights[std::clamp(centre + offset, 0, size - 1)] +=
        kind == KernelKind::Gaussian ? std::exp(-0.5 * x * x)
                                     : (1 + 1.695 * x) * std::exp(-1.695 * x);
  }
  const double sum = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= sum;
  return weights;
}

SeparablePlan blur(const char* format, Size frame, double sigma, int order_x = 0) {
  return plan_gauss(format_named(format), frame, Field::Both,
                    {.x = {.sigma = sigma, .order = order_x}, .y = {.sigma = sigma}});
}

TEST(a_blur_leaves_half_a_level_for_rounding_on_any_picture) {
  // A large plane takes its second level sooner. Each level errs most at its least sigma.
  constexpr int kSize = 2101;
  for (const auto& [format, allowed] :
       {std::pair{"GRAY8", 0.5 / 255}, {"I420_10LE", 0.5 / 1023}, {"GRAY16_LE", 1.0 / 4096}}) {
    for (const double sigma :
         {0.3, 1.0, 2.5, 8.0, 11.0, 14.0, 20.0, 32.0, 44.0, 56.0, 77.0, 400.0, kMaxSigma}) {
      const PlanePlan plan = blur(format, {kSize, kSize}, sigma)[0];
      for (const int output : {0, 1, 2, 3, 998, 999, 1000, 1001, kSize - 1}) {
        // Both sum to 1, so levels from 0 to 1 can show half of the distance on each axis.
        const Weights exact = gaussian(kSize, output, sigma);
        const double error = (distance(weights_in(plan, &Stage::x, output), exact) +
                              distance(weights_in(plan, &Stage::y, output), exact)) /
                             2;
        expect(error <= allowed, concat(format, " sigma ", sigma, " at ", output, ": ", error));
      }
    }
  }
}

TEST(so_does_deriches_at_the_least_sigma_of_each_level) {
  constexpr int kSize = 2101;
  for (const auto& [format, sigma] :
       {std::pair{"GRAY8", 12.0}, {"GRAY8", 64.0}, {"I420_10LE", 21.0}, {"I420_10LE", 84.0}}) {
    const GaussKernel kernel{KernelKind::Deriche, sigma};
    const PlanePlan plan = plan_gauss(format_named(format), {kSize, kSize}, Field::Both,
                                      {.x = kernel, .y = kernel})[0];
    for (int output = 992; output < 1008; ++output) {
      const double error = distance(weights_in(plan, &Stage::x, output),
                                    gaussian(kSize, output, sigma, kernel.kind));
      const double levels = error * format_named(format).sample.max_level();
      expect(levels <= 0.5, concat(format, " sigma ", sigma, ": ", levels));
    }
  }
}

TEST(the_work_of_a_blur_does_not_grow_with_sigma) {
  constexpr int kSize = 4096;
  for (const double sigma : {20.0, 200.0, kMaxSigma}) {
    double taps = 0;
    for (const SeparablePlan plan = blur("GRAY8", {kSize, kSize}, sigma);
         const Stage& stage : plan[0].stages) {
      taps += static_cast<double>(stage.out_size().area()) *
              (stage.x->shape.count + stage.y->shape.count);
    }
    expect(taps <= 20.0 * kSize * kSize, concat("sigma ", sigma));
  }
}

TEST(subsampled_chroma_has_a_smaller_sigma) {
  const PlanePlan chroma = blur("Y42B", {200, 200}, 4)[1];
  expect(distance(weights_in(chroma, &Stage::x, 50), gaussian(100, 50, 2)) < 0.002);
  expect(distance(weights_in(chroma, &Stage::y, 50), gaussian(200, 50, 4)) < 0.002);
}

TEST(a_derivative_gives_the_slope_of_a_ramp) {
  for (const double sigma : {0.0, 1.0, 6.0, 40.0}) {
    const PlanePlan plan = blur("GRAY8", {1001, 9}, sigma, 1)[0];
    const Weights weights = weights_in(plan, &Stage::x, 500);
    double slope = 0;
    for (int x = 0; x < 1001; ++x) slope += plan.epilogue.weight * weights[x] * (x - 500);
    expect(std::abs(slope - 1) < 0.002, concat("sigma ", sigma, ": ", slope));
  }
}

TEST(a_convolution_extends_the_edges_as_scipy_does) {
  // The first output of a b c d, from two samples before it, one before it, and itself.
  for (const auto& [border, expected] : {std::pair{Border::Replicate, Weights{111, 0, 0, 0}},
                                         {Border::Reflect, {11, 100, 0, 0}},
                                         {Border::Mirror, {1, 10, 100, 0}},
                                         {Border::Wrap, {1, 0, 100, 10}}}) {
    const PlanePlan plan =
        plan_convolve(format_named("GRAY8"), {4, 1}, Field::Both,
                      {.kernel_x = {100, 10, 1}, .anchor_x = 2, .border = border})[0];
    Weights weights = weights_in(plan, &Stage::x, 0);
    const double scale =
        plan.epilogue.weight * plan.epilogue.gain * weights_in(plan, &Stage::y, 0)[0];
    for (double& weight : weights) weight *= scale;
    expect(distance(weights, expected) < 1e-4, concat("border ", static_cast<int>(border)));
  }
}

}  // namespace

void add_separable_plan_tests(TCase* tests) {
  tcase_add_test(tests, a_blur_leaves_half_a_level_for_rounding_on_any_picture);
  tcase_add_test(tests, so_does_deriches_at_the_least_sigma_of_each_level);
  tcase_add_test(tests, the_work_of_a_blur_does_not_grow_with_sigma);
  tcase_add_test(tests, subsampled_chroma_has_a_smaller_sigma);
  tcase_add_test(tests, a_derivative_gives_the_slope_of_a_ramp);
  tcase_add_test(tests, a_convolution_extends_the_edges_as_scipy_does);
}

}  // namespace cudafilters::test

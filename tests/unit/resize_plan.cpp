#include "core/resize/plan.hpp"
#include "tests/unit/suites.hpp"
#include "tests/unit/weights.hpp"

namespace cudafilters::test {
namespace {

ResizeParams stretch(const char* name, Size from, Size to, Resampling resampling = {}) {
  const Format* format = &format_named(name);
  return {.from = {format, from, {}},
          .to = {format, to, {}},
          .placement = Placement::stretching(from, to),
          .resampling = resampling};
}

Weights horizontal(const ResizeParams& params, int output, int plane = 0) {
  return weights_in(plan_resize(params, Field::Both).sweeps.at(0).resampling.at(plane), &Stage::x,
                    output);
}

Weights gray(int from, int to, Resampling resampling, int output) {
  return horizontal(stretch("GRAY8", {from, 1}, {to, 1}, resampling), output);
}

TEST(each_method_has_the_weights_of_its_definition) {
  using enum ResizeMethod;
  expect(same(gray(5, 2, {Nearest}, 1), {0, 0, 0, 1, 0}));
  expect(same(gray(5, 2, {Decimate}, 1), {0, 0, 1, 0, 0}));
  expect(same(gray(5, 2, {Area}, 1), {0, 0, 0.2, 0.4, 0.4}));
  expect(same(gray(6, 3, {Bilinear}, 1), {0, 0.125, 0.375, 0.375, 0.125, 0}));
  expect(same(gray(6, 3, {Bilinear, false}, 1), {0, 0, 0.5, 0.5, 0, 0}));
  // Keys' kernel with a = -0.5, a quarter of a sample from the second.
  expect(same(gray(4, 8, {Bicubic}, 3), {-9 / 128.0, 111 / 128.0, 29 / 128.0, -3 / 128.0}));
}

TEST(a_window_that_the_edge_cuts_is_normalised_again) {
  expect(same(gray(6, 3, {ResizeMethod::Bilinear}, 0), {3 / 7.0, 3 / 7.0, 1 / 7.0, 0, 0, 0}));
}

TEST(chroma_is_taken_where_it_is_sited) {
  ResizeParams params = stretch("I420", {8, 2}, {16, 2}, {ResizeMethod::Bilinear});
  expect(same(horizontal(params, 2, 1), {0.25, 0.75, 0, 0}));
  params.from.space.site.cosited_x = params.to.space.site.cosited_x = true;
  expect(same(horizontal(params, 2, 1), {0.125, 0.875, 0, 0}));
}

TEST(a_crop_and_a_turn_resample_nothing) {
  ResizeParams params = stretch("NV12", {64, 48}, {20, 32});
  params.placement = {{8, 4, 32, 20}, {.transposed = true, .reverses_x = true}, whole({20, 32})};
  const ResizePlan plan = plan_resize(params, Field::Both);
  const SeparablePlan& resampling = plan.sweeps.at(0).resampling;
  expect(resampling[0].stages.empty() && resampling[1].stages.empty());
  expect(plan.from[1] == Rect{4, 2, 16, 10} && plan.to[1] == Rect{0, 0, 10, 16});
}

ResizePlan conversion(const char* from, const char* to, Size size) {
  ResizeParams params = stretch(from, {64, 48}, size);
  params.to.format = &format_named(to);
  return plan_resize(params, Field::Both);
}

TEST(the_common_conversions_take_one_pass) {
  for (const auto& [from, to] : {std::pair{"NV12", "RGB"},
                                 {"P010_10LE", "BGRA"},
                                 {"Y42B", "RGBP"},
                                 {"RGB", "NV12"},
                                 {"BGRx", "I420"}}) {
    const ResizePlan plan = conversion(from, to, {64, 48});
    const Sweep& sweep = plan.sweeps.at(0);
    expect(plan.sweeps.size() == 1 && !plan.then && sweep.conversions.size() == 1 &&
               std::ranges::all_of(sweep.resampling,
                                   [](const PlanePlan& plane) { return plane.stages.empty(); }),
           from);
  }
  const ResizePlan scaled = conversion("P010_10LE", "NV12", {32, 24});
  expect(scaled.sweeps.size() == 1 && scaled.sweeps[0].conversions.empty());
}

TEST(a_picture_is_fitted_with_its_shape) {
  const auto fitted = [](Fit fit, Align align, double widening = 1) {
    return place(whole({1920, 1080}), {}, {640, 640}, widening, fit, align);
  };
  expect(fitted(Fit::Letterbox, Align::Center).area == Rect{0, 140, 640, 360});
  expect(fitted(Fit::Letterbox, Align::TopLeft).area == Rect{0, 0, 640, 360});
  expect(fitted(Fit::Letterbox, Align::Center, 0.75).area == Rect{0, 80, 640, 480});
  expect(fitted(Fit::Crop, Align::Center).source == Rect{420, 0, 1080, 1080});
  expect(fitted(Fit::Stretch, Align::Center) == Placement::stretching({1920, 1080}, {640, 640}));
}

Orientation orientation_of(int bits) { return {(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0}; }

TEST(turns_compose_and_invert) {
  const Size size{40, 30};
  const Rect box{3, 5, 7, 11};
  const auto turning = [](Size of, Orientation by) {
    return Placement{whole(of), by, whole(by.rotate(of))};
  };
  const Orientation first = orientation_of(instance % 8);
  const Orientation second = orientation_of(instance / 8);
  const Rect turned = turning(size, first).forward(box);
  expect(turning(size, first).inverse().forward(turned) == box);
  expect(turning(first.rotate(size), second).forward(turned) ==
         turning(size, first.then(second)).forward(box));
}

TEST(a_box_is_clipped_to_what_is_shown_and_keeps_an_extent) {
  const Placement placement{{100, 0, 200, 100}, {}, {0, 10, 20, 10}};
  expect(placement.forward_clipped({0, 20, 150, 30}) == Rect{0, 12, 5, 3});
  expect(!placement.forward_clipped({0, 20, 100, 30}));
  expect(placement.forward(Rect{150, 50, 1, 1}).size() == Size{1, 1});
}

}  // namespace

void add_resize_plan_tests(TCase* tests) {
  tcase_add_test(tests, each_method_has_the_weights_of_its_definition);
  tcase_add_test(tests, a_window_that_the_edge_cuts_is_normalised_again);
  tcase_add_test(tests, chroma_is_taken_where_it_is_sited);
  tcase_add_test(tests, a_crop_and_a_turn_resample_nothing);
  tcase_add_test(tests, the_common_conversions_take_one_pass);
  tcase_add_test(tests, a_picture_is_fitted_with_its_shape);
  tcase_add_loop_test(tests, turns_compose_and_invert, 0, 64);
  tcase_add_test(tests, a_box_is_clipped_to_what_is_shown_and_keeps_an_extent);
}

}  // namespace cudafilters::test

// What every operator promises, without an element round it.
#include "core/exec/operators.hpp"

#include <array>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "core/interp/motion.hpp"
#include "core/separable/gauss.hpp"
#include "core/util/error.hpp"
#include "tests/check/bench.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

using enum Component;

constexpr Size kSize{150, 98};
constexpr SampleType k8 = kUint8Sample;

/// A component has the same noise in every format.
Picture noise(Bench& bench, const Format& format, int seed, Size size = kSize) {
  const Picture picture = bench.new_picture(format, size);
  for (const ComponentFormat& part : format.components()) {
    std::mt19937 random(8 * seed + static_cast<int>(part.component));
    const Plane& plane = picture.planes[part.plane];
    for (int y = 0; y < plane.height; ++y) {
      for (int x = 0; x < plane.width; ++x) plane.set_level(x, y, part.channel(), random() % 256);
    }
  }
  return picture;
}

int largest_difference(const Picture& first, const Picture& second, Component component) {
  const ComponentFormat& in_first = (*first.format)[component];
  const ComponentFormat& in_second = (*second.format)[component];
  const Plane& plane = first.planes[in_first.plane];
  int largest = 0;
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < plane.width; ++x) {
      largest = std::max(largest,
                         std::abs(plane.level(x, y, in_first.channel()) -
                                  second.planes[in_second.plane].level(x, y, in_second.channel())));
    }
  }
  return largest;
}

struct Pictures {
  Pictures(Bench& bench, const Format& format)
      : source(noise(bench, format, 0)),
        next(noise(bench, format, 1)),
        target(noise(bench, format, 2)) {}

  Picture source;
  Picture next;
  Picture target;
};

struct Drawing {
  std::string name;
  std::function<void(Bench&, const Pictures&)> draw;
  bool keeps_alpha = false;
  int tolerance = 0;  ///< The separable filter's arithmetic depends on the layout.
};

auto gauss(GaussParams params) {
  params.alpha = AlphaMode::Independent;
  return [params](Bench& bench, const Pictures& given) {
    bench.get<SeparableOperator>().filter(
        given.source, given.target, plan_gauss(*given.source.format, kSize, Field::Both, params),
        {});
  };
}

void hide_box(Bench& bench, const Pictures& given) {
  const RoiBlurParams params{.boxes = {{21, 13, 51, 41}},
                             .areas = {},
                             .relative_sigma = 0.125,
                             .alpha = AlphaMode::Independent};
  bench.get<RoiBlurOperator>().blur(
      given.source, given.target, plan_roi_blur(*given.source.format, kSize, Field::Both, params));
}

void turn_and_shrink(Bench& bench, const Pictures& given) {
  const FrameCoding coding{given.source.format, kSize, {.alpha = AlphaMode::Independent}};
  const Placement placement =
      place(whole(kSize), {.transposed = true}, kSize, 1, Fit::Letterbox, Align::Center);
  bench.get<ResizeOperator>().resize(given.source, given.target,
                                     plan_resize({coding, coding, placement, {}}, Field::Both));
}

/// There and back, through light and through a packing.
void convert(Bench& bench, const Pictures& given) {
  const FrameCoding sdr{given.source.format, kSize, {}};
  const FrameCoding hdr{&format_named("Y42B"), kSize, {.transfer = {Curve::Pq}}};
  const auto lease = [&](const char* name) {
    return bench.memory().lease(picture_of(format_named(name), kSize));
  };
  const Leased<Picture> planar = lease("Y42B");
  const Leased<Picture> packed = lease("YUY2");
  const Placement unmoved = Placement::stretching(kSize, kSize);
  bench.get<ResizeOperator>().resize(given.source, planar.view,
                                     plan_resize({sdr, hdr, unmoved, {}}, Field::Both));
  bench.get<PackingOperator>().pack(planar.view, packed.view);
  bench.get<PackingOperator>().unpack(packed.view, planar.view);
  bench.get<ResizeOperator>().resize(planar.view, given.target,
                                     plan_resize({hdr, sdr, unmoved, {}}, Field::Both));
}

void interpolate(Bench& bench, const Pictures& given) {
  auto& estimator = bench.get<FlowOperator>();
  const std::array pyramids{lease_pyramid(bench.memory(), kSize, 1, 8),
                            lease_pyramid(bench.memory(), kSize, 1, 8)};
  const Pair<Pyramid> both{pyramids[0].view, pyramids[1].view};
  const Leased<CoarseFlow> coarse = lease_coarse_flow(bench.memory(), both[0]);
  const PairMotion motion = lease_motion(bench.memory(), both, 1);
  const FlowSearch search = kFastEffort.search;
  static_cast<void>(estimator.measure_range(Luma(given.source)));
  estimator.build_pyramid(Luma(given.source), {}, both[0]);
  estimator.build_pyramid(Luma(given.next), {}, both[1]);
  estimator.search_coarse(both, search, coarse.view);
  static_cast<void>(estimator.measure_scene_change(both, coarse.view, 0));
  auto& interpolator = bench.get<InterpOperator>();
  estimate_motion(estimator, interpolator, both, coarse.view, search, {}, motion.view);
  static_cast<void>(interpolator.follow_boxes(motion.view.front(), 0, std::array{whole(kSize)}));
  interpolator.interpolate({given.source, given.next}, motion.view, Synthesis::Fast,
                           {given.target, 0.5F, AlphaMode::Independent});
}

void denoise_stacks(Bench& bench, const Pictures& given) {
  auto& denoiser = bench.get<DenoiseOperator>();
  const ColorLayout layout(given.source, 8);
  const Leased<Colors> noisy = lease_planes<std::uint16_t>(bench.memory(), layout);
  const Leased<Colors> pilot = lease_planes<std::uint16_t>(bench.memory(), layout);
  const auto sums = lease_planes<NoiseSum>(bench.memory(), layout);
  constexpr float kSigma = 3000;
  const NoiseEstimate estimate{sums.view, {kSigma, kSigma, kSigma}};
  const NoiseCurve level = NoiseCurve::flat(kSigma);
  const auto filter = [&](ShrinkRule rule) {
    denoiser.clear(estimate);
    denoiser.filter({{{noisy.view, pilot.view, estimate, {}}},
                     0,
                     0,
                     {4, 0, 0},
                     rule,
                     1,
                     {level, level, level}});
  };
  denoiser.separate(given.source, noisy.view);
  static_cast<void>(denoiser.measure_noise(noisy.view, {}));
  filter(ShrinkRule::PilotThreshold);
  denoiser.make_pilot(noisy.view, estimate, pilot.view);
  filter(ShrinkRule::Wiener);
  const auto steps = lease_planes<std::int16_t>(bench.memory(), layout);
  const Residual residual{steps.view, estimate.sigmas};
  denoiser.make_residual(estimate, residual);
  denoiser.restore_detail(noisy.view, level, residual);
  denoiser.subtract(given.source, residual, {SpeckFinder(level)}, given.target);
}

std::vector<Drawing> drawings() {
  return {{"copy",
           [](Bench& bench, const Pictures& given) {
             bench.get<CopyOperator>().copy(given.source, given.target);
           },
           true},
          {"blur", gauss({.x = {.sigma = 12}, .y = {.sigma = 2}}), false, 1},
          {"derivative", gauss({.x = {.sigma = 2, .order = 1}, .y = {.sigma = 2}}), true, 1},
          {"box", hide_box},
          {"resize", turn_and_shrink, false, 1},
          {"quantize",
           [](Bench& bench, const Pictures& given) {
             bench.get<DctOperator>().quantize(
                 given.source, given.target, plan_quantize(*given.source.format, jpeg_tables(20)));
           },
           true},
          {"denoise",
           [](Bench& bench, const Pictures& given) {
             bench.get<DctOperator>().denoise(given.source, given.target,
                                              plan_denoise(*given.source.format, {30, 30, 30}), 4);
           },
           true},
          {"stacks", denoise_stacks, true},
          {"interpolate", interpolate}};
}

TEST(a_fourth_plane_is_treated_as_the_same_channel_is_elsewhere) {
  Bench bench;
  for (const Drawing& drawing : drawings()) {
    for (const auto& [format, known] : {std::pair{"GBRA", "RGBA"}, {"A420", "I420"}}) {
      const Pictures planar(bench, format_named(format));
      const Pictures usual(bench, format_named(known));
      drawing.draw(bench, planar);
      drawing.draw(bench, usual);
      bench.finish();
      const std::string subject = concat(drawing.name, " ", format);
      for (const ComponentFormat& part : usual.target.format->components()) {
        expect(largest_difference(planar.target, usual.target, part.component) <= drawing.tolerance,
               subject);
      }
      expect((largest_difference(planar.target, planar.source, Alpha) == 0) == drawing.keeps_alpha,
             subject);
    }
  }
}

TEST(no_call_waits_for_the_queue) {
  Bench bench;
  const Pictures given(bench, format_named("RGBA"));
  const Luma luma(given.source);
  const Plane mask = bench.new_plane(kSize, k8);
  const Plane filtered = bench.new_plane(kSize, k8);
  const Leased<Plane> squares = bench.memory().lease(Relief::layout(kSize));
  const Leased<Plane> model = bench.memory().lease(BackgroundModel::layout(kSize));
  const Plane coefficients = bench.new_plane({152, 104}, {DataType::Int16, 0});
  auto& labeller = bench.get<LabelOperator>();
  const std::array tasks{LabelTask{luma, luma, {.max_regions = 3, .measures_shape = true}}};
  const std::unique_ptr<LabelState> state = labeller.create_state();
  const std::vector<RegionCount> counts = labeller.find(tasks, *state).get();
  // So many that they cannot go up within the stream.
  const std::vector<Rect> boxes(1 << 16, Rect{1, 1, 2, 2});

  const auto call_all = [&] {
    for (const Drawing& drawing : drawings()) drawing.draw(bench, given);
    convert(bench, given);
    const TensorPlan plan =
        plan_tensor({{given.source.format, kSize, {}}, {{8, 8}}, {}, 0, {}, {}});
    const std::vector items(3, plan_item(plan, Placement::stretching(kSize, plan.shape.size)));
    bench.get<TensorOperator>().fill(given.source, mask.data, plan, items);
    static_cast<void>(labeller.find(tasks, *state));
    static_cast<void>(labeller.measure(counts, *state));
    labeller.overlay(*state, 0, given.source, given.target, {}, boxes);
    for (const int side : {15, 91}) {
      bench.get<IntegralOperator>().measure_windows(
          {luma, {{Statistic::Deviation, {side, side}}, k8, k8}, mask, {}});
    }
    bench.get<DctOperator>().encode_luma(luma, {jpeg_tables(50).luma, k8}, coefficients);
    static_cast<void>(bench.get<DctOperator>().count_zeros(coefficients));
    static_cast<void>(bench.get<DctOperator>().squared_error(luma, luma));
    const Morphology top_hat{{MorphShape::Square, 3}, {}, kOpening};
    bench.get<MorphOperator>().filter(luma, top_hat, mask);
    bench.get<MorphOperator>().filter_mask(mask, top_hat, filtered);
    bench.get<DistanceOperator>().measure({luma, 99}, {.squares = squares.view});
    bench.get<WatershedOperator>().split({squares.view, true, 1}, mask);
    const ColorReader colors = ColorReader::yuv(given.source, {}, false);
    for (const BackgroundPace& pace : {BackgroundPace(), {false, 0.1F, 1, 9, true}}) {
      bench.get<BackgroundOperator>().subtract({colors, {model.view}, pace, 0}, mask);
    }
    static_cast<void>(bench.get<CadenceOperator>().compare(given.source, given.next));
    bench.get<MaskOperator>().select(colors, {}, mask);
    bench.get<MaskOperator>().combine(filtered, Combination::Or, mask);
    static_cast<void>(bench.get<MaskOperator>().count(mask));
    bench.get<CompareOperator>().compare(luma, {{CompareOp::Less, 0}, std::nullopt}, mask);
    return bench.get<CompareOperator>().compare_and_count(
        luma, {.test = {CompareOp::GreaterEqual, 0}}, mask);
  };
  // The first calls prepare: they load the kernels, and fill the pools.
  expect(call_all().get().count == kSize.area());

  std::shared_ptr<void> earlier_work = stall(*bench.queue());
  const Fence after_it = bench.queue()->record(Waiting::Sleeps);
  const Future<MaskCount> count = call_all();
  expect(!after_it->reached() && !count.ready());
  earlier_work.reset();
  expect(count.get().count == kSize.area());
}

TEST(two_results_do_not_share_their_memory) {
  Bench bench;
  const Picture small = noise(bench, format_named("GRAY8"), 0, {16, 3});
  const Picture large = noise(bench, format_named("GRAY8"), 0);
  const auto count_all = [&](const Picture& picture) {
    return bench.get<CompareOperator>().compare_and_count(
        Luma(picture), {.test = {CompareOp::GreaterEqual, 0}}, bench.new_plane(picture.size(), k8));
  };
  const Future<MaskCount> first = count_all(small);
  const Future<MaskCount> second = count_all(large);
  expect(second.get().count == kSize.area() && first.get().count == 48);
}

}  // namespace

void add_operator_tests(TCase* tests) {
  tcase_add_test(tests, a_fourth_plane_is_treated_as_the_same_channel_is_elsewhere);
  tcase_add_test(tests, two_results_do_not_share_their_memory);
  if (tested_backend() == "cuda") tcase_add_test(tests, no_call_waits_for_the_queue);
}

}  // namespace cudafilters::test

#include "core/resize/plane_plan.hpp"

#include "core/resize/spans.hpp"

namespace cudafilters {
namespace {

/// `taps` work on the axis as it lies in the source, which may be `reversed`.
std::vector<int> picks(int size, const SampleSpan& span, const Taps& taps, bool reversed) {
  std::vector<int> inputs(size, PlaneResizePlan::kBorder);
  for (int i = 0; i < span.count; ++i) {
    const int input = taps.table().first_input(reversed ? span.count - 1 - i : i);
    inputs[span.first + i] = reversed ? taps.shape.in_size - 1 - input : input;
  }
  return inputs;
}

}  // namespace

PlaneResizePlan plan_plane_resize(const ResizeParams& params, Field field) {
  const auto& [source, orientation, area] = params.placement;
  PlaneResizePlan plan;
  plan.from_field = field;
  plan.to_field = params.field_after(field);
  plan.orientation = orientation;

  const PlaneSpans from = spans_of(params.from, 0, field, source);
  const PlaneSpans to = spans_of(params.to, 0, plan.to_field, area);
  plan.from = from.samples();
  Stage stage = stage_between(from, to, orientation, params.resampling);
  if (stage.mixes()) {
    plan.resampling.stages = {stage};
    stage = identity_plan(stage.out_size()).stages.front();
  }
  const Size size = plane_size({}, params.to.size, plan.to_field);
  plan.columns =
      picks(size.width, to.x, orientation.transposed ? *stage.y : *stage.x, orientation.reverses_x);
  plan.rows = picks(size.height, to.y, orientation.transposed ? *stage.x : *stage.y,
                    orientation.reverses_y);

  const Point origin = params.placement.forward(Point{0, 0});
  for (int axis = 0; axis < 2; ++axis) {
    const Point end = params.placement.forward(axis == 0 ? Point{1, 0} : Point{0, 1});
    plan.steps[axis] = {end.x - origin.x, end.y - origin.y};
  }
  return plan;
}

}  // namespace cudafilters

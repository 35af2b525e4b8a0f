// Each output row is filtered vertically and then horizontally while it is in the cache.
#include "cpu/separable/separable.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <vector>

#include "core/exec/kernel_log.hpp"
#include "core/separable/in_floats.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"
#include "cpu/runtime/opaque.hpp"
#include "cpu/separable/horizontal.hpp"
#include "cpu/separable/rows.hpp"
#include "cpu/separable/smooth.hpp"
#include "cpu/separable/vertical.hpp"

namespace cudafilters::cpu {
namespace {

/// `Sink::put` for whole rows.
class RowWriter {
 public:
  explicit RowWriter(const Sink& sink)
      : sink_(sink),
        blend_(sink.blend()),
        samples_(sink.target.row_samples()),
        blended_(sink.is_plain() ? 0 : round_up(samples_, kMaxChannels)),
        input_(blended_.size()) {}

  void write(int y, const float* values) {
    if (sink_.unrounded.data != nullptr) {
      for (int i = 0; i < samples_; ++i) sink_.put(i, y, values[i]);
      return;
    }
    if (!blended_.empty()) values = blend(y, values);
    store_row(values, sink_.target.row<std::byte>(y), sink_.target.sample, samples_);
  }

 private:
  const float* blend(int y, const float* values) {
    if (sink_.input.data != nullptr) {
      const std::byte* row = sink_.input.row<std::byte>(y);
      const float whole = 1;
      sum_rows({&row, &whole, 1, sink_.input.sample}, input_.data(), samples_);
    }
    std::copy_n(values, samples_, blended_.begin());
    const auto [scale, input_scale, offset] = blend_;
    for (std::size_t i = 0; i < blended_.size(); i += kMaxChannels) {
      for (int k = 0; k < kMaxChannels; ++k) {
        blended_[i + k] = scale[k] * blended_[i + k] + input_scale[k] * input_[i + k] + offset[k];
      }
    }
    return blended_.data();
  }

  Sink sink_;
  Blend blend_;
  int samples_;
  std::vector<float> blended_;
  std::vector<float> input_;
};

/// One thread's share of a stage.
template <class Horizontal>
class BandFilter {
 public:
  BandFilter(const Stage& stage, const Plane& source, const Sink& sink)
      : vertical_(*stage.y, source), horizontal_(*stage.x, source.channels), writer_(sink) {}

  void run(int begin, int end) {
    for (int top = begin; top < end; top += Horizontal::kRows) {
      const int rows = std::min(Horizontal::kRows, end - top);
      for (int i = 0; i < rows; ++i) vertical_.run(top + i, horizontal_.input(i));
      horizontal_.run();
      for (int i = 0; i < rows; ++i) writer_.write(top + i, horizontal_.output(i));
    }
  }

 private:
  VerticalFilter vertical_;
  Horizontal horizontal_;
  RowWriter writer_;
};

template <class Horizontal>
void filter_rows_with(const Stage& stage, const Plane& source, const Sink& sink) {
  tbb::enumerable_thread_specific<BandFilter<Horizontal>> filters(stage, source, sink);
  for_bands(sink.target.height, std::max(source.row_samples(), sink.target.row_samples()),
            [&](int begin, int end) { filters.local().run(begin, end); });
}

void filter_rows(const Stage& stage, const Plane& source, const Sink& sink) {
  if (stage.x->shape.is_fir()) {
    filter_rows_with<HorizontalFir>(stage, source, sink);
  } else {
    filter_rows_with<HorizontalResampler>(stage, source, sink);
  }
}

}  // namespace

void Separable::filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
                       const Plane& unrounded) {
  if (!needs_floats(plan)) {
    filter_plainly(source, target, plan, unrounded);
    return;
  }
  SeparablePlan needed = plan;
  // Most frames with alpha are opaque, and to look costs far less than to weigh.
  const bool weighs =
      std::ranges::any_of(plan, [](const PlanePlan& plane) { return plane.weights.has_value(); });
  if (weighs && is_opaque(channel_of(source, Component::Alpha))) {
    for (PlanePlan& plane : needed) plane.weights.reset();
  }
  filter_in_floats(Executor(*memory_), source, target, needed, unrounded,
                   [this](const auto&... arguments) { filter_plainly(arguments...); });
}

void Separable::filter_plainly(const Picture& source, const Picture& target,
                               const SeparablePlan& plan, const Plane& unrounded) {
  const auto passes = lay_out_passes(plan, source, target, unrounded, *memory_);
  for (const Round& round : passes.view) {
    for (const Pass& pass : round) run(pass);
  }
}

void Separable::run(const Pass& pass) {
  const Plane& source = pass.source;
  const Plane& target = pass.sink.target;
  const bool fixed_point = is_smoothing(pass);
  log_kernel(fixed_point ? "separable filter in fixed point" : "separable filter in floats");
  if (fixed_point) {
    smooth(pass);
  } else if (target.height <= source.height) {
    filter_rows(pass.stage, source, pass.sink);
  } else {
    // The horizontal pass is the slower one, so it runs on the fewer rows.
    const Leased<Plane> floats =
        memory_->lease(aligned_plane({target.width, source.height}, kFloatSample, target.channels));
    Sink between;
    between.target = floats.view;
    filter_rows({pass.stage.x, identity_taps(source.height)}, source, between);
    filter_rows({identity_taps(target.width), pass.stage.y}, between.target, pass.sink);
  }
}

template <>
std::unique_ptr<SeparableOperator> create_operator(BlockPool& memory) {
  return std::make_unique<Separable>(memory);
}

}  // namespace cudafilters::cpu

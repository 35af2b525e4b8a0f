#pragma once

#include <cstdint>
#include <span>

#include "core/backend.hpp"
#include "core/dct/coefficients.hpp"
#include "core/dct/opponent.hpp"
#include "core/interp/interpolator_over.hpp"
#include "core/privacy/box_blurrer.hpp"
#include "core/resize/run.hpp"
#include "core/separable/passes.hpp"

namespace cudafilters {

/// What the two backends share: the order of the steps, over one processor's parts.
///
/// The executor's `for_each(size, step)` calls `step(x, y)` for every cell in any order, and
/// `for_each_patch` adds the lanes of core/interp/patch_match.hpp. A step with `look_up(x, y)` gets
/// its result as a third argument; that reads only shared values, and may run before earlier steps
/// have ended. `share` makes host values
/// readable by steps, and `fetch` their results by the host. `for_each_and_copy` may do both at
/// once. It also has `copy`, `transpose`, and a scratch `Buffer<T>` with `reserve(count)`.
template <class Parts>
class BackendOver final : public Backend {
 public:
  template <class... Context>
  explicit BackendOver(Context... context)
      : executor_(context...),
        separable_(context...),
        transformer_(context...),
        summer_(context...),
        comparer_(context...),
        integrator_(context...),
        labeller_(context...),
        box_blurrer_(executor_),
        interpolator_(executor_) {}

  void copy(const Picture& source, const Picture& target) override {
    executor_.copy(source, target);
  }

  void filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
              const Plane& unrounded) override {
    separable_.run(lay_out_passes(plan, source, target, unrounded, [this](std::size_t count) {
      return between_stages_.reserve(count);
    }));
  }

  void blur_boxes(const Picture& source, const Picture& target, const BoxBlurPlan& plan) override {
    box_blurrer_.run(source, target, plan);
  }

  void resize(const Picture& source, const Picture& target, const ResizePlan& plan) override {
    run_resize(
        executor_, source, target, plan, resampled_,
        [&](const Picture& from, const Picture& to) { filter(from, to, plan.resampling, {}); });
  }

  void quantize(const Picture& source, const Picture& target, const QuantizePlan& plan) override {
    for (int i = 0; i < source.plane_count(); ++i) {
      transformer_.quantize(source.planes[i], target.planes[i], plan[i]);
    }
  }

  void denoise(const Picture& source, const Picture& target, const DenoisePlan& plan,
               int shifts) override {
    if (source.format->model != ColorModel::Rgb) {
      for (int i = 0; i < source.plane_count(); ++i) {
        transformer_.denoise(source.planes[i], target.planes[i], plan[i], shifts);
      }
      return;
    }
    const auto [noisy, clean] = OpponentPlanes::pair_in(opponents_, source.size());
    const RgbChannels input = channels_of(source);
    executor_.for_each(source.size(), ToOpponent{input, noisy});
    for (int i = 0; i < kMaxPlanes; ++i) transformer_.denoise(noisy[i], clean[i], plan[i], shifts);
    executor_.for_each(source.size(), FromOpponent{clean, input.back(), channels_of(target)});
  }

  void encode_luma(const Luma& source, const Quantizer& quantizer,
                   const Plane& coefficients) override {
    transformer_.encode(source, quantizer, coefficients);
  }

  void show_coefficients(const Plane& coefficients, const Picture& source, const Picture& target,
                         const Colorimetry& colorimetry) override {
    const Format& format = *target.format;
    const Color black = encode_color(0xFF000000, format, colorimetry);
    const Color white = encode_color(0xFFFFFFFF, format, colorimetry);
    for (int i = 0; i < format.plane_count; ++i) {
      executor_.for_each(target.planes[i].size(),
                         ShowCoefficient{coefficients, source.planes[i], target.planes[i],
                                         format.planes[i], black[i], white[i]});
    }
  }

  std::uint64_t count_zeros(const Plane& coefficients) override {
    return summer_.sum(coefficients.size(), IsZeroCoefficient{coefficients});
  }

  std::uint64_t squared_error(const Luma& first, const Luma& second) override {
    return summer_.sum(first.size(), SquaredDifference{first, second});
  }

  std::span<const std::uint32_t> histogram(const Luma& source) override {
    return comparer_.histogram(source);
  }

  std::uint32_t compare(const Luma& source, Comparison comparison, const Plane& mask) override {
    Plane stored;
    if (comparison.background) {
      stored = wide_plane(background_, source.size(), 1);
      comparison.background->restarts |= background_size_ != source.size();
      background_size_ = source.size();
    }
    return comparer_.compare(source, comparison, stored, mask);
  }

  void integrate(const Luma& source, const Tables& tables) override {
    integrator_.integrate(source, tables);
  }

  void measure_windows(const WindowTask& task) override { integrator_.measure_windows(task); }

  std::span<const Labelling> label(std::span<const LabelTask> tasks) override {
    return labeller_.find(tasks);
  }

  void paint_labels(std::size_t task, const Plane& target) override {
    labeller_.paint(task, target);
  }

  void overlay(std::size_t task, const Picture& source, const Picture& target,
               const OverlayStyle& style, std::span<const Rect> boxes) override {
    const Plane labels = wide_plane(labels_, source.size(), 1);
    labeller_.paint(task, labels);
    draw_overlay(executor_, source, target, labels, style, executor_.share(boxes, boxes_));
  }

  Interpolator& interpolator() override { return interpolator_; }

 private:
  using Executor = Parts::Executor;

  Executor executor_;
  Parts::Separable separable_;
  Parts::Transformer transformer_;
  Parts::Summer summer_;
  Parts::Comparer comparer_;
  Parts::Integrator integrator_;
  Parts::Labeller labeller_;
  BoxBlurrer<Executor> box_blurrer_;
  InterpolatorOver<Executor> interpolator_;
  Executor::template Buffer<float> between_stages_;
  Executor::template Buffer<float> resampled_;
  Executor::template Buffer<float> background_;
  Size background_size_;
  Executor::template Buffer<std::uint16_t> opponents_;
  Executor::template Buffer<std::uint32_t> labels_;
  Executor::template Buffer<Rect> boxes_;
};

}  // namespace cudafilters

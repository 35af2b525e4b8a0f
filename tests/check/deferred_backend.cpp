#include "tests/check/deferred_backend.hpp"

#include <vector>

#include "cpu/backend.hpp"

namespace cudafilters::test {
namespace {

/// Calls the methods of `target` in the order of a queue.
template <class Target>
class Deferrer {
 public:
  Deferrer(HostQueue& queue, std::shared_ptr<Target> target)
      : queue_(&queue), target_(std::move(target)) {}

  /// Copies the arguments, as a launch does.
  template <class Method, class... Arguments>
  void later(Method method, const Arguments&... arguments) const {
    queue_->add([=, target = target_] { std::invoke(method, *target, arguments...); });
  }

  template <class Method, class... Arguments>
  [[nodiscard]] auto now(Method method, const Arguments&... arguments) const {
    queue_->drain();
    return std::invoke(method, *target_, arguments...);
  }

 private:
  HostQueue* queue_;
  std::shared_ptr<Target> target_;
};

class DeferredInterpolator final : public Interpolator {
 public:
  DeferredInterpolator(HostQueue& queue, const std::shared_ptr<Backend>& owner)
      : cpu_(queue, {owner, &owner->interpolator()}) {}

  void blend(const Pair<Picture>& frames, float phase, const Picture& target) override {
    cpu_.later(&Interpolator::blend, frames, phase, target);
  }
  void start_pair(const Pair<Picture>& frames, const Effort& effort) override {
    cpu_.later(&Interpolator::start_pair, frames, effort);
  }
  double measure_scene_change() override { return cpu_.now(&Interpolator::measure_scene_change); }
  void estimate_flow() override { cpu_.later(&Interpolator::estimate_flow); }
  void import_flow(const Pair<Plane>& flows) override {
    cpu_.later(&Interpolator::import_flow, flows);
  }
  void export_flow(const Pair<Plane>& flows) override {
    cpu_.later(&Interpolator::export_flow, flows);
  }
  std::vector<Corners> follow_boxes(int side, std::span<const Rect> boxes) override {
    return cpu_.now(&Interpolator::follow_boxes, side, boxes);
  }
  void interpolate(const Pair<Picture>& frames, float phase, const Picture& target) override {
    cpu_.later(&Interpolator::interpolate, frames, phase, target);
  }
  void push_forward(const Picture& earlier, float phase, const Picture& target) override {
    cpu_.later(&Interpolator::push_forward, earlier, phase, target);
  }

 private:
  Deferrer<Interpolator> cpu_;
};

class DeferredBackend final : public Backend {
 public:
  DeferredBackend(HostQueue& queue, const std::shared_ptr<Backend>& cpu)
      : cpu_(queue, cpu), interpolator_(queue, cpu) {}

  void copy(const Picture& source, const Picture& target) override {
    cpu_.later(&Backend::copy, source, target);
  }
  void filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
              const Plane& unrounded) override {
    cpu_.later(&Backend::filter, source, target, plan, unrounded);
  }
  void blur_boxes(const Picture& source, const Picture& target, const BoxBlurPlan& plan) override {
    cpu_.later(&Backend::blur_boxes, source, target, plan);
  }
  void resize(const Picture& source, const Picture& target, const ResizePlan& plan) override {
    cpu_.later(&Backend::resize, source, target, plan);
  }
  void quantize(const Picture& source, const Picture& target, const QuantizePlan& plan) override {
    cpu_.later(&Backend::quantize, source, target, plan);
  }
  void denoise(const Picture& source, const Picture& target, const DenoisePlan& plan,
               int shifts) override {
    cpu_.later(&Backend::denoise, source, target, plan, shifts);
  }
  void encode_luma(const Luma& source, const Quantizer& quantizer,
                   const Plane& coefficients) override {
    cpu_.later(&Backend::encode_luma, source, quantizer, coefficients);
  }
  void show_coefficients(const Plane& coefficients, const Picture& source, const Picture& target,
                         const Colorimetry& colorimetry) override {
    cpu_.later(&Backend::show_coefficients, coefficients, source, target, colorimetry);
  }
  std::uint64_t count_zeros(const Plane& coefficients) override {
    return cpu_.now(&Backend::count_zeros, coefficients);
  }
  std::uint64_t squared_error(const Luma& first, const Luma& second) override {
    return cpu_.now(&Backend::squared_error, first, second);
  }
  std::span<const std::uint32_t> histogram(const Luma& source) override {
    return cpu_.now(&Backend::histogram, source);
  }
  std::uint32_t compare(const Luma& source, Comparison comparison, const Plane& mask) override {
    if (comparison.counts) return cpu_.now(&Backend::compare, source, comparison, mask);
    cpu_.later(&Backend::compare, source, comparison, mask);
    return 0;
  }
  void integrate(const Luma& source, const Tables& tables) override {
    cpu_.later(&Backend::integrate, source, tables);
  }
  void measure_windows(const WindowTask& task) override {
    cpu_.later(&Backend::measure_windows, task);
  }
  std::span<const Labelling> label(std::span<const LabelTask> tasks) override {
    return cpu_.now(&Backend::label, tasks);
  }
  void paint_labels(std::size_t task, const Plane& target) override {
    cpu_.later(&Backend::paint_labels, task, target);
  }
  void overlay(std::size_t task, const Picture& source, const Picture& target,
               const OverlayStyle& style, std::span<const Rect> boxes) override {
    cpu_.later(&Backend::overlay, task, source, target, style,
               std::vector(boxes.begin(), boxes.end()));
  }
  Interpolator& interpolator() override { return interpolator_; }

 private:
  Deferrer<Backend> cpu_;
  DeferredInterpolator interpolator_;
};

}  // namespace

std::unique_ptr<Backend> create_deferred_backend(HostQueue& queue) {
  return std::make_unique<DeferredBackend>(queue, cpu::create_backend());
}

}  // namespace cudafilters::test

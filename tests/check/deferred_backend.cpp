#include "tests/check/deferred_backend.hpp"

#include <optional>
#include <vector>

#include "core/exec/operators.hpp"
#include "cpu/runtime/backend.hpp"
#include "cpu/runtime/create_operator.hpp"

namespace cudafilters::test {
namespace {

/// Calls the methods of the CPU's operator in the order of a queue.
template <class Interface>
class Deferrer : public Interface {
 public:
  explicit Deferrer(const CurrentQueue& queue) : queue_(&queue) {}

 protected:
  /// Copies the arguments, as a launch does.
  template <class Method, class... Arguments>
  void later(const Method& method, const Arguments&... arguments) const {
    dynamic_cast<HostQueue&>(*queue_->get()).add([=, cpu = cpu_, scratch = scratch_] {
      std::invoke(method, *cpu, arguments...);
    });
  }

  /// The same for a method with a result.
  template <class Method, class... Arguments>
  [[nodiscard]] auto promise(Method method, const Arguments&... arguments) const {
    using Result = std::invoke_result_t<Method, Interface&, Arguments...>;
    const auto result = std::make_shared<std::optional<Result>>();
    later([=](Interface& cpu) { *result = std::invoke(method, cpu, arguments...); });
    return Result((*queue_)->record(Waiting::Spins), [result] { return result->value().get(); });
  }

  [[nodiscard]] Interface& cpu() const { return *cpu_; }

 private:
  const CurrentQueue* queue_;
  std::shared_ptr<BlockPool> scratch_ = cpu::create_pool();
  std::shared_ptr<Interface> cpu_ = cpu::create_operator<Interface>(*scratch_);
};

template <class T>
std::vector<T> copy_of(std::span<const T> values) {
  return {values.begin(), values.end()};
}

template <class Interface>
struct Deferred;

template <>
struct Deferred<CadenceOperator> final : Deferrer<CadenceOperator> {
  using Deferrer::Deferrer;

  Future<Difference> compare(const Picture& earlier, const Picture& next) override {
    return promise(&CadenceOperator::compare, earlier, next);
  }
};

template <>
struct Deferred<ColorOperator> final : Deferrer<ColorOperator> {
  using Deferrer::Deferrer;

  void convert(const Picture& source, const Picture& target,
               const Conversion& conversion) override {
    later(&ColorOperator::convert, source, target, conversion);
  }
};

template <>
struct Deferred<PackingOperator> final : Deferrer<PackingOperator> {
  using Deferrer::Deferrer;

  void unpack(const Picture& packed, const Picture& planar) override {
    later(&PackingOperator::unpack, packed, planar);
  }
  void pack(const Picture& planar, const Picture& packed) override {
    later(&PackingOperator::pack, planar, packed);
  }
  void pair_alpha(const Picture& planar, const Picture& paired) override {
    later(&PackingOperator::pair_alpha, planar, paired);
  }
  void unpair_alpha(const Picture& paired, const Picture& planar) override {
    later(&PackingOperator::unpair_alpha, paired, planar);
  }
};

template <>
struct Deferred<CopyOperator> final : Deferrer<CopyOperator> {
  using Deferrer::Deferrer;

  void copy(const Picture& source, const Picture& target) override {
    later(&CopyOperator::copy, source, target);
  }
};

template <>
struct Deferred<SeparableOperator> final : Deferrer<SeparableOperator> {
  using Deferrer::Deferrer;

  void filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
              const Plane& unrounded) override {
    later(&SeparableOperator::filter, source, target, plan, unrounded);
  }
  void filter_floats(const Plane& source, const Plane& target, const PlanePlan& plan) override {
    later(&SeparableOperator::filter_floats, source, target, plan);
  }
};

template <>
struct Deferred<RoiBlurOperator> final : Deferrer<RoiBlurOperator> {
  using Deferrer::Deferrer;

  void blur(const Picture& source, const Picture& target, const RoiBlurPlan& plan) override {
    later(&RoiBlurOperator::blur, source, target, plan);
  }
};

template <>
struct Deferred<ResizeOperator> final : Deferrer<ResizeOperator> {
  using Deferrer::Deferrer;

  void resize(const Picture& source, const Picture& target, const ResizePlan& plan) override {
    later(&ResizeOperator::resize, source, target, plan);
  }
  void resize_plane(const Plane& source, const Plane& target, const PlaneResizePlan& plan,
                    bool are_vectors) override {
    later(&ResizeOperator::resize_plane, source, target, plan, are_vectors);
  }
};

template <>
struct Deferred<DctOperator> final : Deferrer<DctOperator> {
  using Deferrer::Deferrer;

  void quantize(const Picture& source, const Picture& target, const QuantizePlan& plan) override {
    later(&DctOperator::quantize, source, target, plan);
  }
  void denoise(const Picture& source, const Picture& target, const DenoisePlan& plan,
               int shifts) override {
    later(&DctOperator::denoise, source, target, plan, shifts);
  }
  void encode_luma(const Luma& source, const Quantizer& quantizer,
                   const Plane& coefficients) override {
    later(&DctOperator::encode_luma, source, quantizer, coefficients);
  }
  void show_coefficients(const Plane& coefficients, const Picture& source, const Picture& target,
                         const ColorSpace& space) override {
    later(&DctOperator::show_coefficients, coefficients, source, target, space);
  }
  Future<std::uint64_t> count_zeros(const Plane& coefficients) override {
    return promise(&DctOperator::count_zeros, coefficients);
  }
  Future<std::uint64_t> squared_error(const Luma& first, const Luma& second) override {
    return promise(&DctOperator::squared_error, first, second);
  }
};

template <>
struct Deferred<CompareOperator> final : Deferrer<CompareOperator> {
  using Deferrer::Deferrer;

  void compare(const Luma& source, const Comparison& comparison, const Plane& mask) override {
    later(&CompareOperator::compare, source, comparison, mask);
  }
  Future<MaskCount> compare_and_count(const Luma& source, const Comparison& comparison,
                                      const Plane& mask) override {
    return promise(&CompareOperator::compare_and_count, source, comparison, mask);
  }
};

template <>
struct Deferred<BackgroundOperator> final : Deferrer<BackgroundOperator> {
  using Deferrer::Deferrer;

  void subtract(const BackgroundTask& task, const Plane& mask) override {
    later(&BackgroundOperator::subtract, task, mask);
  }
};

template <>
struct Deferred<MaskOperator> final : Deferrer<MaskOperator> {
  using Deferrer::Deferrer;

  void select(const ColorReader& colors, const HsvRange& range, const Plane& mask) override {
    later(&MaskOperator::select, colors, range, mask);
  }
  void combine(const Plane& earlier, Combination how, const Plane& mask) override {
    later(&MaskOperator::combine, earlier, how, mask);
  }
  Future<std::uint64_t> count(const Plane& mask) override {
    return promise(&MaskOperator::count, mask);
  }
};

template <>
struct Deferred<MorphOperator> final : Deferrer<MorphOperator> {
  using Deferrer::Deferrer;

  void filter(const Luma& source, const Morphology& morphology, const Plane& target) override {
    later(&MorphOperator::filter, source, morphology, target);
  }
  void filter_mask(const Plane& mask, const Morphology& morphology, const Plane& target) override {
    later(&MorphOperator::filter_mask, mask, morphology, target);
  }
};

template <>
struct Deferred<DistanceOperator> final : Deferrer<DistanceOperator> {
  using Deferrer::Deferrer;

  void measure(const Foreground& foreground, const DistancePlanes& planes) override {
    later(&DistanceOperator::measure, foreground, planes);
  }
};

template <>
struct Deferred<WatershedOperator> final : Deferrer<WatershedOperator> {
  using Deferrer::Deferrer;

  void split(const Relief& relief, const Plane& links) override {
    later(&WatershedOperator::split, relief, links);
  }
};

template <>
struct Deferred<IntegralOperator> final : Deferrer<IntegralOperator> {
  using Deferrer::Deferrer;

  void integrate(const Luma& source, const Tables& tables) override {
    later(&IntegralOperator::integrate, source, tables);
  }
  void measure_windows(const WindowTask& task) override {
    later(&IntegralOperator::measure_windows, task);
  }
  void integrate_floats(const Plane& source, const Tables& tables) override {
    later(&IntegralOperator::integrate_floats, source, tables);
  }
  void measure_float_windows(const FloatWindowTask& task) override {
    later(&IntegralOperator::measure_float_windows, task);
  }
};

template <>
struct Deferred<LabelOperator> final : Deferrer<LabelOperator> {
  using Deferrer::Deferrer;

  std::unique_ptr<LabelState> create_state() override {
    return std::make_unique<SharedState>(cpu().create_state());
  }
  Future<std::vector<RegionCount>> find(std::span<const LabelTask> tasks,
                                        LabelState& state) override {
    return promise(&LabelOperator::find, copy_of(tasks), held(state));
  }
  Future<std::vector<Labelling>> measure(std::span<const RegionCount> counts,
                                         LabelState& state) override {
    return promise(&LabelOperator::measure, copy_of(counts), held(state));
  }
  void paint_labels(const LabelState& state, std::size_t task, const Plane& target) override {
    later(&LabelOperator::paint_labels, held(state), task, target);
  }
  void overlay(const LabelState& state, std::size_t task, const Picture& source,
               const Picture& target, const OverlayStyle& style,
               std::span<const Rect> boxes) override {
    later(&LabelOperator::overlay, held(state), task, source, target, style, copy_of(boxes));
  }

 private:
  /// Keeps the CPU's state alive for the calls that are still queued.
  struct Held {
    operator LabelState&() const { return *state; }

    std::shared_ptr<LabelState> state;
  };

  struct SharedState final : LabelState {
    explicit SharedState(std::shared_ptr<LabelState> state) : held{std::move(state)} {}

    Held held;
  };

  static Held held(const LabelState& state) { return dynamic_cast<const SharedState&>(state).held; }
};

template <>
struct Deferred<FlowOperator> final : Deferrer<FlowOperator> {
  using Deferrer::Deferrer;

  Future<int> measure_range(const Luma& frame) override {
    return promise(&FlowOperator::measure_range, frame);
  }
  void build_pyramid(const Luma& frame, const Matte& matte, const Pyramid& pyramid) override {
    later(&FlowOperator::build_pyramid, frame, matte, pyramid);
  }
  void search_coarse(const Pair<Pyramid>& frames, const FlowSearch& search,
                     const CoarseFlow& coarse) override {
    later(&FlowOperator::search_coarse, frames, search, coarse);
  }
  Future<double> measure_scene_change(const Pair<Pyramid>& frames, const CoarseFlow& coarse,
                                      float noise) override {
    return promise(&FlowOperator::measure_scene_change, frames, coarse, noise);
  }
  void refine(const Pair<Pyramid>& frames, const FlowSearch& search, const CoarseFlow& coarse,
              const FlowField& flow) override {
    later(&FlowOperator::refine, frames, search, coarse, flow);
  }
  void import_flow(const Pair<Plane>& planes, const FlowField& flow) override {
    later(&FlowOperator::import_flow, planes, flow);
  }
  void export_flow(const FlowField& flow, const Pair<Plane>& planes) override {
    later(&FlowOperator::export_flow, flow, planes);
  }
};

template <>
struct Deferred<DenoiseOperator> final : Deferrer<DenoiseOperator> {
  using Deferrer::Deferrer;

  void separate(const Picture& source, const Colors& target) override {
    later(&DenoiseOperator::separate, source, target);
  }
  void halve(const Colors& source, const Colors& target) override {
    later(&DenoiseOperator::halve, source, target);
  }
  Future<FrameNoise> measure_noise(const Colors& colors, const EarlierColors& earlier) override {
    return promise(&DenoiseOperator::measure_noise, colors, earlier);
  }
  void clear(const NoiseEstimate& estimate) override { later(&DenoiseOperator::clear, estimate); }
  void filter(const StackPass& pass) override { later(&DenoiseOperator::filter, pass); }
  void adopt(const NoiseEstimate& coarse, const NoiseEstimate& fine) override {
    later(&DenoiseOperator::adopt, coarse, fine);
  }
  void make_residual(const NoiseEstimate& noise, const Residual& target) override {
    later(&DenoiseOperator::make_residual, noise, target);
  }
  void restore_detail(const Colors& noisy, const NoiseCurve& level,
                      const Residual& residual) override {
    later(&DenoiseOperator::restore_detail, noisy, level, residual);
  }
  void make_pilot(const Colors& source, const NoiseEstimate& noise, const Colors& target) override {
    later(&DenoiseOperator::make_pilot, source, noise, target);
  }
  void subtract(const Picture& source, const Residual& residual, const SpeckFinders& specks,
                const Picture& target) override {
    later(&DenoiseOperator::subtract, source, residual, specks, target);
  }
};

template <>
struct Deferred<InterpOperator> final : Deferrer<InterpOperator> {
  using Deferrer::Deferrer;

  void blend(const Pair<Picture>& frames, const NewFrame& target) override {
    later(&InterpOperator::blend, frames, target);
  }
  void find_layers(const Scale& scale, const std::optional<AdjacentLayers>& past) override {
    later(&InterpOperator::find_layers, scale, past);
  }
  void accept_flow(const Scale& scale) override { later(&InterpOperator::accept_flow, scale); }
  void look_ahead(const Layers& layers, bool has_past, const AdjacentLayers& next) override {
    later(&InterpOperator::look_ahead, layers, has_past, next);
  }
  void interpolate(const Pair<Picture>& frames, std::span<const Scale> scales, Synthesis synthesis,
                   const NewFrame& target) override {
    later(&InterpOperator::interpolate, frames, copy_of(scales), synthesis, target);
  }
  void push_forward(const Picture& earlier, const Scale& scale, Footprint footprint,
                    const NewFrame& target) override {
    later(&InterpOperator::push_forward, earlier, scale, footprint, target);
  }
  Future<std::vector<Corners>> follow_boxes(const Scale& scale, int side,
                                            std::span<const Rect> boxes) override {
    return promise(&InterpOperator::follow_boxes, scale, side, copy_of(boxes));
  }
};

template <>
struct Deferred<TensorOperator> final : Deferrer<TensorOperator> {
  using Deferrer::Deferrer;

  void fill(const Picture& source, std::byte* target, const TensorPlan& plan,
            std::span<const TensorItem> items) override {
    later(&TensorOperator::fill, source, target, plan, copy_of(items));
  }
};

}  // namespace

std::unique_ptr<Backend> create_deferred_backend(Device& device, const CurrentQueue& queue) {
  auto memory = std::make_shared<BlockPool>(
      [&device](std::size_t bytes) { return device.allocate(Side::Device, bytes); });
  return backend_with(std::move(memory), [&queue]<class Interface>(std::type_identity<Interface>) {
    return std::make_unique<Deferred<Interface>>(queue);
  });
}

}  // namespace cudafilters::test

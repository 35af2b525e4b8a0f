#include "core/separable/gauss.hpp"

#include <cstdint>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/memo.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/findings.hpp"
#include "gst/meta/results.hpp"
#include "gst/privacy/box_reader.hpp"

namespace cudafilters {
namespace {

constexpr double kMaxGain = 1e9;
constexpr double kMaxSharpen = 100;
constexpr int kMaxHold = 1000;

enum class Area : std::uint8_t { Frame, Meta, Rects };
enum class WithoutMeta : std::uint8_t { BlurFrame, Pass, Error };

struct GaussSettings {
  double sigma = 2;
  double sigma_x = -1;
  double sigma_y = -1;
  BellKind kernel = BellKind::Gaussian;
  int order_x = 0;
  int order_y = 0;
  double gain = 1;
  double sharpen = 0;
  bool attach_plane = false;

  Area region = Area::Frame;
  std::string region_types;
  double min_confidence = 0;
  NumberRows rects;
  int margin = 0;
  Shape shape = Shape::Rectangle;
  int feather = 0;
  bool region_invert = false;
  double sigma_relative = 0.125;
  int hold = 5;
  WithoutMeta on_missing_meta = WithoutMeta::BlurFrame;

  [[nodiscard]] GaussParams params() const {
    return {.x = {kernel, sigma_x < 0 ? sigma : sigma_x, order_x},
            .y = {kernel, sigma_y < 0 ? sigma : sigma_y, order_y},
            .gain = gain,
            .sharpen = sharpen,
            .unrounded = attach_plane};
  }

  /// Without boxes yet.
  [[nodiscard]] BoxBlurParams box_params() const {
    const GaussParams least = params();
    if (least !=
        GaussParams{.x = {.sigma = least.x.sigma}, .y = {.sigma = least.y.sigma}, .gain = gain}) {
      throw Error(
          Error::Kind::Settings,
          "Regions can only be blurred with the Gaussian. Set region=frame for kernel=deriche, "
          "order-x, order-y, sharpen and attach-plane.");
    }
    return {{},     least.x.sigma, least.y.sigma, sigma_relative,
            margin, feather,       shape,         region_invert};
  }
};

class Gauss final : public FrameFilter, public Configured<GaussSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudagauss",
      .type_name = "GstCudaFiltersGauss",
      .long_name = "CUDA Gaussian blur",
      .classification = "Filter/Effect/Video",
      .description = "Blurs, sharpens or differentiates with a true Gaussian of any width",
      .interlacing = Interlacing::ByField,
      .drops_late_frames = true};

  static Properties<Settings> properties() {
    const Condition<Settings> free_axis{"sigma-x=-1 or sigma-y=-1", [](const Settings& now) {
                                          return now.sigma_x < 0 || now.sigma_y < 0;
                                        }};
    const Condition<Settings> derivative{"order-x or order-y", [](const Settings& now) {
                                           return now.order_x > 0 || now.order_y > 0;
                                         }};
    const Condition<Settings> boxes{"region=meta or rects",
                                    [](const Settings& now) { return now.region != Area::Frame; }};
    const Condition<Settings> detections{
        "region=meta", [](const Settings& now) { return now.region == Area::Meta; }};
    const Condition<Settings> fixed{"region=rects",
                                    [](const Settings& now) { return now.region == Area::Rects; }};
    const Condition<Settings> not_inverted{"region-invert=false",
                                           [](const Settings& now) { return !now.region_invert; }};
    return {
        {&Settings::sigma,
         {"sigma", "Sigma", "Standard deviation in luma pixels (0: no blur)"},
         {free_axis},
         0.0,
         kMaxSigma},
        {&Settings::sigma_x,
         {"sigma-x", "Horizontal sigma", "Overrides sigma across (-1: sigma)"},
         -1.0,
         kMaxSigma},
        {&Settings::sigma_y,
         {"sigma-y", "Vertical sigma", "Overrides sigma downward (-1: sigma)"},
         -1.0,
         kMaxSigma},
        {&Settings::kernel,
         {"kernel", "Kernel", "The shape of the blur"},
         enum_type<BellKind>(
             "GstCudaFiltersGaussKernel",
             {{BellKind::Gaussian, "gaussian", "The sampled Gaussian, as in SciPy"},
              {BellKind::Deriche, "deriche", "That of NVIDIA's recursiveGaussian sample"}})},
        {&Settings::order_x,
         {"order-x", "Horizontal order", "The derivative to take across"},
         0,
         2},
        {&Settings::order_y,
         {"order-y", "Vertical order", "The derivative to take downward"},
         0,
         2},
        {&Settings::gain,
         {"gain", "Gain", "A derivative is written as mid-grey + gain * value"},
         {derivative},
         -kMaxGain,
         kMaxGain},
        {&Settings::sharpen,
         {"sharpen", "Sharpen", "Above 0, the output is input + sharpen * (input - blurred)"},
         0.0,
         kMaxSharpen},
        {&Settings::attach_plane,
         {"attach-plane", "Attach plane", "Attach the unrounded result as plane \"gauss\""}},
        {&Settings::region,
         {"region", "Region", "What to blur"},
         enum_type<Area>("GstCudaFiltersGaussRegion",
                         {{Area::Frame, "frame", "The whole frame"},
                          {Area::Meta, "meta", "The boxes of ROI metas and analytics detections"},
                          {Area::Rects, "rects", "The boxes in rects"}})},
        {&Settings::region_types,
         {"region-types", "Region types", "The types of box to blur, as in face,plate (none: all)"},
         {detections}},
        {&Settings::min_confidence,
         {"min-confidence", "Least confidence", "Ignore detections of lower confidence"},
         {detections},
         0.0,
         1.0},
        {&Settings::rects,
         {"rects", "Rectangles", "Fixed boxes: <<x,y,width,height>,...>"},
         {fixed}},
        {&Settings::margin,
         {"margin", "Margin", "Pixels added to each side of a box"},
         {boxes},
         0,
         kMaxFrameSide},
        {&Settings::shape,
         {"shape", "Shape", "The part of a box that is blurred"},
         {boxes},
         enum_type<Shape>("GstCudaFiltersGaussShape",
                          {{Shape::Rectangle, "rect", "All of it"},
                           {Shape::Ellipse, "ellipse", "The ellipse that touches its sides"}})},
        {&Settings::feather,
         {"feather", "Feather", "Pixels outside the shape over which the blur fades"},
         {boxes},
         0,
         kMaxFrameSide},
        {&Settings::region_invert,
         {"region-invert", "Invert regions", "Blur everything but the boxes"},
         {boxes}},
        {&Settings::sigma_relative,
         {"sigma-relative", "Relative sigma", "Raises sigma to this share of a box's longer side"},
         {boxes},
         0.0,
         10.0},
        {&Settings::hold,
         {"hold", "Hold", "Also blur the boxes of this many earlier frames"},
         {detections, not_inverted},
         0,
         kMaxHold},
        {&Settings::on_missing_meta,
         {"on-missing-meta", "On missing meta",
          "What to do with a frame that has no detection meta"},
         {detections},
         enum_type<WithoutMeta>("GstCudaFiltersGaussOnMissingMeta",
                                {{WithoutMeta::BlurFrame, "blur-frame", "Blur all of it"},
                                 {WithoutMeta::Pass, "pass", "Take it that nothing was found"},
                                 {WithoutMeta::Error, "error", "Stop with an error"}})},
    };
  }

  [[nodiscard]] bool passes_frames_on() const override {
    const Settings now = settings();
    return now.region == Area::Meta || now.params().changes_nothing();
  }

  void configure() override {
    const Size before = std::exchange(size_, input().size());
    if (before != size_) held_.rescale(before, size_);
  }

  void flush() override {
    FrameFilter::flush();
    held_.clear();
  }

 private:
  BufferPtr process(Frame frame) override {
    const Settings now = settings();
    if (now.region != Area::Meta || now.region_invert) held_.clear();
    if (now.region == Area::Frame) return blur_frame(std::move(frame), now.params());

    BoxBlurParams params = now.box_params();
    if (now.region == Area::Rects) {
      params.boxes = fixed_boxes(now.rects);
    } else {
      read_boxes(frame.buffer.get(), now, params);
    }
    if (params.boxes.empty() && !params.invert) return pass_on(std::move(frame));
    return blur_boxes(std::move(frame), params);
  }

  void read_boxes(GstBuffer* buffer, const Settings& now, BoxBlurParams& params) {
    const Findings findings(buffer);
    const bool complete = findings.examined() && !findings.has_lost_boxes();
    if (!complete && now.on_missing_meta == WithoutMeta::Error) {
      if (findings.examined()) {
        throw Error(Error::Kind::Input,
                    "The frame has lost some of its boxes. Take out the elements between the "
                    "detector and this one, such as videorate, or set on-missing-meta=blur-frame.");
      }
      throw Error(Error::Kind::Input,
                  "The frame has no detection meta. Put a detector before this element, or set "
                  "on-missing-meta=pass for one that attaches only ROI metas.");
    }
    params.boxes = held_.with(detected_boxes(findings, {now.region_types, now.min_confidence}),
                              now.region_invert ? 0 : now.hold);
    if (!complete && now.on_missing_meta == WithoutMeta::BlurFrame) {
      params.boxes.clear();
      params.invert = true;
    }
  }

  BufferPtr blur_boxes(Frame frame, const BoxBlurParams& params) {
    return render(frame, [&](Job& job, const Picture& source, const Picture& target) {
      for (const Field field : frame.fields()) {
        const Picture from = field_of(source, field);
        const Picture to = field_of(target, field);
        const BoxBlurPlan& plan = box_plans_[field](*source.format, source.size(), field, params);
        if (plan.frame_blur) {
          job.backend().filter(
              from, to, plans_[field](*source.format, source.size(), field, *plan.frame_blur), {});
        }
        job.backend().blur_boxes(from, to, plan);
      }
    });
  }

  BufferPtr blur_frame(Frame frame, const GaussParams& params) {
    if (params.changes_nothing()) return pass_on(std::move(frame));

    OwnedPlane unrounded;
    BufferPtr result = render(frame, [&](Job& job, const Picture& source, const Picture& target) {
      if (params.unrounded) {
        unrounded = job.write_plane(source.size(), kWideSample, unrounded_channels(*source.format));
      }
      for (const Field field : frame.fields()) {
        job.backend().filter(field_of(source, field), field_of(target, field),
                             plans_[field](*source.format, source.size(), field, params),
                             field_of(unrounded.view, field));
      }
    });
    if (unrounded.values) attach_plane(result.get(), "gauss", "float32", unrounded);
    return result;
  }

  std::map<Field, Memo<plan_gauss>> plans_;
  std::map<Field, Memo<plan_box_blur>> box_plans_;
  HeldBoxes held_;
  Size size_;
};

}  // namespace

bool register_gauss(GstPlugin* plugin) { return register_filter<Gauss>(plugin); }

}  // namespace cudafilters

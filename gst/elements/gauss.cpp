#include "core/separable/gauss.hpp"

#include <cstdint>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/memo.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/carry.hpp"
#include "gst/meta/results.hpp"
#include "gst/meta/source.hpp"
#include "gst/privacy/box_chooser.hpp"

namespace cudafilters {
namespace {

constexpr double kMaxGain = 1e9;
constexpr double kMaxSharpen = 100;
constexpr int kMaxHold = 1000;

struct GaussSettings : BoxChoice {
  double sigma = 2;
  double sigma_x = -1;
  double sigma_y = -1;
  BellKind kernel = BellKind::Gaussian;
  int order_x = 0;
  int order_y = 0;
  double gain = 1;
  double sharpen = 0;
  bool attach_plane = false;

  Style style = Style::Blur;
  guint fill_color = 0xFF000000;
  int margin = 0;
  Shape shape = Shape::Rectangle;
  int feather = 0;
  double sigma_relative = 0.125;

  [[nodiscard]] GaussParams params() const {
    return {.x = {kernel, sigma_x < 0 ? sigma : sigma_x, order_x},
            .y = {kernel, sigma_y < 0 ? sigma : sigma_y, order_y},
            .gain = gain,
            .sharpen = sharpen,
            .unrounded = attach_plane};
  }

  /// Without boxes yet.
  [[nodiscard]] BoxBlurParams box_params(const VideoFormat& format) const {
    const GaussParams least = params();
    if (least !=
        GaussParams{.x = {.sigma = least.x.sigma}, .y = {.sigma = least.y.sigma}, .gain = gain}) {
      throw Error(
          Error::Kind::Settings,
          "Regions can only be blurred with the Gaussian. Set region=frame for kernel=deriche, "
          "order-x, order-y, sharpen and attach-plane.");
    }
    return {.boxes = {},
            .areas = {},
            .least_sigma_x = least.x.sigma,
            .least_sigma_y = least.y.sigma,
            .relative_sigma = sigma_relative,
            .margin = margin,
            .feather = feather,
            .shape = shape,
            .invert = region_invert,
            .style = style,
            .fill = style == Style::Fill
                        ? encode_color(fill_color, format.format(), format.colorimetry())
                        : Color{}};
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
    const Condition<Settings> holds{"hold above 0",
                                    [](const Settings& now) { return now.hold > 0; }};
    const Condition<Settings> fills{"style=fill",
                                    [](const Settings& now) { return now.style == Style::Fill; }};
    const Condition<Settings> has_strength{
        "a style other than fill",
        [](const Settings& now) { return now.region == Area::Frame || now.style != Style::Fill; }};
    return {
        {&Settings::sigma,
         {"sigma", "Sigma", "Standard deviation in luma pixels (0: no blur)"},
         {free_axis, has_strength},
         0.0,
         kMaxSigma},
        {&Settings::sigma_x,
         {"sigma-x", "Horizontal sigma", "Overrides sigma across (-1: sigma)"},
         {has_strength},
         -1.0,
         kMaxSigma},
        {&Settings::sigma_y,
         {"sigma-y", "Vertical sigma", "Overrides sigma downward (-1: sigma)"},
         {has_strength},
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
        {&Settings::style,
         {"style", "Style", "How boxes are hidden"},
         {boxes},
         enum_type<Style>("GstCudaFiltersGaussStyle",
                          {{Style::Blur, "blur", "By the Gaussian"},
                           {Style::Pixelate, "pixelate", "In blocks of two sigma"},
                           {Style::Fill, "fill", "Under fill-color, which nobody can undo"}})},
        {&Settings::fill_color,
         {"fill-color", "Fill colour", "The colour of filled boxes, as ARGB"},
         {fills}},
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
         {boxes, has_strength},
         0.0,
         10.0},
        {&Settings::hold,
         {"hold", "Hold", "Also blur the boxes of this many earlier frames"},
         {detections, not_inverted},
         0,
         kMaxHold},
        {&Settings::hold_growth,
         {"hold-growth", "Hold growth",
          "A missed box grows by this share of its longer side, each way and each frame"},
         {detections, not_inverted, holds},
         0.0,
         10.0},
        {&Settings::on_missing_meta,
         {"on-missing-meta", "On missing meta",
          "What to do with a frame, or a part of it, that no detector has examined"},
         {detections},
         enum_type<WithoutMeta>("GstCudaFiltersGaussOnMissingMeta",
                                {{WithoutMeta::BlurFrame, "blur-frame", "Hide all of it"},
                                 {WithoutMeta::Pass, "pass", "Take it that nothing was found"},
                                 {WithoutMeta::Error, "error", "Stop with an error"}})},
    };
  }

  [[nodiscard]] bool passes_frames_on() const override {
    const Settings now = settings();
    return now.region == Area::Meta || now.params().changes_nothing();
  }

  void start() override { chooser_ = {}; }
  void configure() override { chooser_.set_size(input().size()); }

  void flush() override {
    FrameFilter::flush();
    chooser_.forget_held_boxes();
  }

 private:
  BufferPtr process(Frame frame) override {
    const Settings now = settings();
    chooser_.check(now);
    if (now.region == Area::Frame) return blur_frame(std::move(frame), now.params());

    BoxBlurParams params = now.box_params(input());
    chooser_.choose(frame.buffer.get(), now, element(), params);
    const bool hides = params.invert || !params.boxes.empty() || !params.areas.empty();
    BufferPtr result = hides ? hide(std::move(frame), params) : pass_on(std::move(frame));
    if (!has_source(result.get())) return result;
    result = make_writable(std::move(result));
    mark_source_hidden(result.get());
    return result;
  }

  BufferPtr hide(Frame frame, const BoxBlurParams& params) {
    return render(frame, [&](Job& job, const Picture& source, const Picture& target) {
      const Format& format = *source.format;
      for (const Field field : frame.fields()) {
        const Picture from = field_of(source, field);
        const Picture to = field_of(target, field);
        const BoxBlurPlan& plan = box_plans_[field](format, source.size(), field, params);
        if (plan.frame_blur) {
          job.backend().filter(from, to,
                               plans_[field](format, source.size(), field, *plan.frame_blur), {});
        } else if (plan.frame_box) {
          job.backend().blur_boxes(
              from, to, frame_box_plans_[field](format, source.size(), field, *plan.frame_box));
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
  std::map<Field, Memo<plan_box_blur>> frame_box_plans_;
  BoxChooser chooser_;
};

}  // namespace

bool register_gauss(GstPlugin* plugin) { return register_filter<Gauss>(plugin); }

}  // namespace cudafilters

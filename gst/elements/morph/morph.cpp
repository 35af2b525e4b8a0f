#include "gst/elements/morph/morph.hpp"

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "core/compare/operator.hpp"
#include "core/distance/operator.hpp"
#include "core/label/operator.hpp"
#include "core/mask/operator.hpp"
#include "core/morph/operator.hpp"
#include "core/util/error.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/base/luma_filter.hpp"
#include "gst/memory/attached_plane.hpp"
#include "gst/meta/results.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

constexpr const char* kDistancePlane = "distance";

enum class Op : std::uint8_t {
  Erode,
  Dilate,
  Open,
  Close,
  Gradient,
  TopHat,
  BlackHat,
  FillHoles,
  Distance,
};

enum class Mode : std::uint8_t { Luma, Mask };

struct MorphSettings {
  Op op = Op::Erode;
  int radius = 1;
  MorphShape shape = MorphShape::Disc;
  Mode mode = Mode::Luma;
  int threshold = -1;
  bool attach_plane = false;

  [[nodiscard]] bool has_element() const { return op != Op::FillHoles && op != Op::Distance; }

  [[nodiscard]] Morphology morphology() const {
    const StructuringElement element{shape, radius};
    switch (op) {
      case Op::Erode:
        return {element, kErosion};
      case Op::Dilate:
        return {element, kDilation};
      case Op::Open:
        return {element, kOpening};
      case Op::Close:
        return {element, kClosing};
      case Op::Gradient:
        return {element, kDilation, kErosion};
      case Op::TopHat:
        return {element, {}, kOpening};
      default:
        return {element, kClosing, MorphChain()};
    }
  }
};

class Morph final : public LumaFilter, public Configured<MorphSettings> {
 public:
  using LumaFilter::LumaFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudamorph",
      .type_name = "GstCudaFiltersMorph",
      .long_name = "CUDA morphology",
      .classification = "Filter/Analyzer/Video",
      .description =
          "Erodes, dilates, opens and closes luma or a mask, fills holes, and measures distances",
      .takes = any_format,
      .interlacing = Interlacing::Refused,
      .drops_late_frames = false};

  static Properties<Settings> properties() {
    const Condition<Settings> with_element{"an op other than fill-holes and distance",
                                           [](const Settings& now) { return now.has_element(); }};
    const Condition<Settings> without_element{
        "op=fill-holes or distance", [](const Settings& now) { return !now.has_element(); }};
    const Condition<Settings> on_luma{"mode=luma",
                                      [](const Settings& now) { return now.mode == Mode::Luma; }};
    const Condition<Settings> measures{"op=distance",
                                       [](const Settings& now) { return now.op == Op::Distance; }};
    return {
        {&Settings::op,
         {"op", "Operation", "What is computed"},
         enum_type<Op>("GstCudaFiltersMorphOp",
                       {{Op::Erode, "erode", "The least level under the shape"},
                        {Op::Dilate, "dilate", "The largest level under the shape"},
                        {Op::Open, "open", "Erode, then dilate"},
                        {Op::Close, "close", "Dilate, then erode"},
                        {Op::Gradient, "gradient", "The dilation minus the erosion"},
                        {Op::TopHat, "top-hat", "The input minus its opening"},
                        {Op::BlackHat, "black-hat", "The closing minus the input"},
                        {Op::FillHoles, "fill-holes", "The foreground and all that it encloses"},
                        {Op::Distance, "distance", "Pixels to the nearest background"}})},
        {&Settings::radius,
         {"radius", "Radius", "Pixels from the shape's centre to its edge"},
         {with_element},
         0,
         kMaxMorphRadius},
        {&Settings::shape,
         {"shape", "Shape", "The structuring element"},
         {with_element},
         enum_type<MorphShape>("GstCudaFiltersMorphShape",
                               {{MorphShape::Disc, "disc", "All pixels within the radius"},
                                {MorphShape::Square, "square", "2 radius + 1 on each side"}})},
        {&Settings::mode,
         {"mode", "Mode", "What it works on", Changes::UpToReady},
         enum_type<Mode>("GstCudaFiltersMorphMode",
                         {{Mode::Luma, "luma", "The picture, which becomes grey"},
                          {Mode::Mask, "mask", "The frame's plane \"mask\", which is replaced"}})},
        {&Settings::threshold,
         {"threshold", "Threshold",
          "The lowest luma of the foreground (-1: half the range, or 1 in dark grey or RGB)"},
         {on_luma, without_element},
         -1,
         65535},
        {&Settings::attach_plane,
         {"attach-plane", "Attach plane", "Attach the unrounded plane \"distance\""},
         {measures}},
    };
  }

  void drop_leases() override { holes_.reset(); }
  void configure() override { seen_ = Levels::Black; }

  void flush() override {
    LumaFilter::flush();
    seen_ = Levels::Black;
  }

 private:
  enum class Levels : std::uint8_t { Black, Dark, Bright };

  [[nodiscard]] bool shows_result() const override { return settings().mode == Mode::Luma; }
  [[nodiscard]] bool makes_mask() const override { return !shows_result(); }

  BufferPtr process(Frame frame) override {
    const Settings now = settings();
    std::optional<Frame> mask;
    if (now.mode == Mode::Mask) mask = mask_of(frame);
    OwnedPlane distances;
    BufferPtr result = show_or_attach(
        std::move(frame), kMaskPlane, [&](Job& job, const Picture& picture, const Plane& target) {
          const Picture source = mask ? job.read(*mask) : picture;
          if (now.has_element() && mask) {
            job.get<MorphOperator>().filter_mask(source.planes[0], now.morphology(), target);
          } else if (now.has_element()) {
            job.get<MorphOperator>().filter(Luma(source), now.morphology(), target);
          } else if (now.op == Op::FillHoles) {
            fill_holes(job, Luma(source), lowest_set(job, Luma(source), now), target);
          } else {
            if (now.attach_plane) distances = job.write_plane(source.size(), kFloatSample);
            job.get<DistanceOperator>().measure({Luma(source), lowest_set(job, Luma(source), now)},
                                                {.rounded = target, .floats = distances.view});
          }
        });
    if (distances.values) attach_plane(result.get(), kDistancePlane, distances);
    return result;
  }

  /// A lossy codec leaves small levels in what was black, also in the frames after a thing has
  /// gone. But a stream that never gets bright is a mask of ones, or of labels.
  int lowest_set(Job& job, const Luma& source, const Settings& now) {
    if (now.mode == Mode::Mask) return 1;
    const Format& format = input().format();
    const int threshold = luma_threshold("threshold", now.threshold, format);
    if (now.threshold >= 0 || format.model == ColorModel::Yuv) return threshold;
    if (seen_ != Levels::Bright && reaches(job, source, threshold)) {
      if (seen_ == Levels::Dark) {
        post_warning(
            element(), GST_RESOURCE_ERROR_SETTINGS,
            concat("After dark frames a bright one has come, so the foreground now starts at ",
                   threshold, " and not at 1. Set threshold to have one rule for all."));
      }
      seen_ = Levels::Bright;
    }
    if (seen_ == Levels::Black && reaches(job, source, 1)) seen_ = Levels::Dark;
    return seen_ == Levels::Bright ? threshold : 1;
  }

  static bool reaches(Job& job, const Luma& source, int level) {
    const Future<MaskCount> found = job.get<CompareOperator>().compare_and_count(
        source, {{CompareOp::GreaterEqual, 0}, level}, scratch_mask(job, source.size()));
    return found.get().count > 0;
  }

  static Plane scratch_mask(Job& job, Size size) {
    return job.borrow(picture_of(format_named("GRAY8"), size)).planes[0];
  }

  /// Holes are the regions of the background that do not reach the frame's edge.
  void fill_holes(Job& job, const Luma& source, int threshold, const Plane& target) {
    const Plane holes = scratch_mask(job, source.size());
    const Plane filled = target.sample == kUint8Sample ? target : scratch_mask(job, source.size());
    auto& labeller = job.get<LabelOperator>();
    if (!holes_) holes_ = labeller.create_state();
    const std::array tasks{LabelTask{source,
                                     source,
                                     {.threshold = threshold,
                                      .invert = true,
                                      .diagonal = false,
                                      .exclude_border = true,
                                      .max_regions = 0,
                                      .max_boxes = 0}}};
    const auto counts = labeller.find(tasks, *holes_);
    job.get<CompareOperator>().compare(source, {{CompareOp::GreaterEqual, 0}, threshold}, filled);
    static_cast<void>(labeller.measure(counts.get(), *holes_));
    labeller.paint_labels(*holes_, 0, holes);
    job.get<MaskOperator>().combine(holes, Combination::Or, filled);
    if (filled.data != target.data) job.get<MorphOperator>().filter(Luma(filled), {}, target);
  }

  std::unique_ptr<LabelState> holes_;
  Levels seen_ = Levels::Black;  ///< The brightest so far.
};

}  // namespace

bool register_morph(GstPlugin* plugin) { return register_filter<Morph>(plugin); }

}  // namespace cudafilters

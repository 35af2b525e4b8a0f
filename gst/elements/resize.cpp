#include <gst/video/navigation.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/memo.hpp"
#include "core/resize/plan.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/elements.hpp"
#include "gst/geometry/crop.hpp"
#include "gst/geometry/direction.hpp"
#include "gst/geometry/round_trip.hpp"
#include "gst/geometry/scaler_caps.hpp"
#include "gst/meta/carry.hpp"

namespace cudafilters {
namespace {

struct ResizeSettings {
  ResizeMethod method = ResizeMethod::Bicubic;
  bool antialias = true;
  Fit fit = Fit::Auto;
  Align align = Align::Center;
  guint pad_color = 0xFF000000;
  std::vector<double> crop;
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  bool keep_source = false;
  bool restore = false;
};

class Resize final : public FrameFilter, public Configured<ResizeSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudaresize",
      .type_name = "GstCudaFiltersResize",
      .long_name = "CUDA video scaler",
      .classification = "Filter/Converter/Video/Scaler/Colorspace",
      .description = "Crops, turns, resizes as Pillow does, and converts to RGB or grey",
      .interlacing = Interlacing::ByField,
      .drops_late_frames = true,
      .interface_type = gst_video_direction_get_type};

  static Properties<Settings> properties() {
    using enum ResizeMethod;
    const Condition<Settings> resizes{"restore=false",
                                      [](const Settings& now) { return !now.restore; }};
    const Condition<Settings> has_kernel{
        "method=bilinear, bicubic or lanczos", [](const Settings& now) {
          return now.method == Bilinear || now.method == Bicubic || now.method == Lanczos;
        }};
    const Condition<Settings> keeps_shape{
        "a fit other than stretch", [](const Settings& now) { return now.fit != Fit::Stretch; }};
    const Condition<Settings> may_pad{"fit=auto or letterbox", [](const Settings& now) {
                                        return now.fit == Fit::Auto || now.fit == Fit::Letterbox;
                                      }};
    return {
        {&Settings::method,
         {"method", "Method", "How samples are interpolated"},
         {resizes},
         enum_type<ResizeMethod>("GstCudaFiltersResizeMethod",
                                 {{Nearest, "nearest", "The sample under the centre"},
                                  {Bilinear, "bilinear", "Linear"},
                                  {Bicubic, "bicubic", "Cubic, with a = -0.5"},
                                  {Lanczos, "lanczos", "Lanczos with three lobes"},
                                  {Area, "area", "The mean over the exact area"},
                                  {Decimate, "decimate", "The sample at the top left corner"}})},
        {&Settings::antialias,
         {"antialias", "Antialias", "Widen the filter when shrinking"},
         {resizes, has_kernel}},
        {&Settings::fit,
         {"fit", "Fit", "What to do when the output has another shape", Changes::WithCaps},
         {resizes},
         enum_type<Fit>("GstCudaFiltersResizeFit",
                        {{Fit::Auto, "auto", "Change the pixels' shape, or else add borders"},
                         {Fit::Letterbox, "letterbox", "Add borders"},
                         {Fit::Crop, "crop", "Cut off what does not fit"},
                         {Fit::Stretch, "stretch", "Distort the picture"}})},
        {&Settings::align,
         {"align", "Alignment", "Where the picture lies between borders, or which part is kept"},
         {resizes, keeps_shape},
         enum_type<Align>("GstCudaFiltersResizeAlign",
                          {{Align::Center, "center", "In the centre"},
                           {Align::TopLeft, "top-left", "At the top left"}})},
        {&Settings::pad_color,
         {"pad-color", "Border colour", "The colour of borders, as ARGB"},
         {resizes, may_pad}},
        {&Settings::crop,
         {"crop", "Crop", "The part of the input to use: <x,y,width,height>"},
         {resizes}},
        {&Settings::direction,
         {"video-direction", "Video direction", "How to turn or flip (auto: as the tags say)"},
         {resizes},
         GST_TYPE_VIDEO_ORIENTATION_METHOD},
        {&Settings::keep_source,
         {"keep-source", "Keep source", "Let the input ride along with the output",
          Changes::UpToReady}},
        {&Settings::restore,
         {"restore", "Restore", "Put out the frame that rides along, with the boxes mapped back",
          Changes::UpToReady}},
    };
  }

  void widen_caps(GstStructure* caps) const override {
    if (settings().restore) {
      RestoredCaps::widen(caps);
    } else {
      widen_scaler_caps(caps);
    }
  }

  [[nodiscard]] CapsPtr add_formats(GstPadDirection direction, CapsPtr caps) const override {
    if (settings().restore) return caps;
    return with_conversions(direction, std::move(caps));
  }

  [[nodiscard]] bool prefers_equal_caps() const override {
    return settings().crop.empty() && !is_end_of_trip();
  }
  [[nodiscard]] bool takes_caps_from_frames() const override { return settings().restore; }

  [[nodiscard]] CapsPtr choose_formats(const GstCaps* from, CapsPtr candidates) const override {
    if (settings().restore) return restored_caps_.choose(std::move(candidates));
    return least_converted(from, std::move(candidates));
  }

  void fixate_caps(const GstCaps* from, GstStructure* to) override {
    if (restored_caps_.known()) return;
    const VideoFormat format(from);
    negotiated_ = {format, StructurePtr(gst_structure_copy(to)), framing(format)};
    fixate_scaler_caps(format.info(), negotiated_->framing, to);
  }

  EventPtr pass_downstream(EventPtr event) override {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS) {
      now_ = settings();
      meta_crop_.reset();
    }
    if (settings().restore) return restore_orientation(std::move(event));
    if (settings().keep_source) event = keep_orientation(std::move(event));
    return direction_.follow(std::move(event), settings().direction);
  }

  EventPtr pass_upstream(EventPtr event) override {
    Point point;
    const std::scoped_lock lock(shown_mutex_);
    if (shown_ && GST_EVENT_TYPE(event.get()) == GST_EVENT_NAVIGATION &&
        gst_navigation_event_get_coordinates(event.get(), &point.x, &point.y) != FALSE) {
      point = shown_->back(point);
      event.reset(gst_event_make_writable(event.release()));
      gst_navigation_event_set_coordinates(event.get(), point.x, point.y);
    }
    return event;
  }

  // A crop that zooms into a fixed size must not cost a negotiation and a new pool for each frame.
  bool needs_new_caps(GstBuffer* buffer) override {
    now_ = settings();
    if (now_.restore) return restored_caps_.look_at(buffer);
    if (!negotiated_) return false;
    meta_crop_ = meta_crop(buffer, negotiated_->input);
    const Framing before = std::exchange(negotiated_->framing, framing(negotiated_->input));
    return before != negotiated_->framing &&
           gst_structure_is_equal(negotiated_->outcome(before).get(),
                                  negotiated_->outcome(negotiated_->framing).get()) == FALSE;
  }

  void start() override {
    if (settings().keep_source && settings().restore) {
      throw Error(Error::Kind::Settings, "One cudaresize cannot both keep and restore. Use two.");
    }
  }

  void configure() override {
    if (settings().restore) return;
    if (output().format().model == ColorModel::Yuv &&
        input().colorimetry() != output().colorimetry()) {
      throw Error(
          Error::Kind::Settings,
          "The output's caps name another YUV matrix or range than the input's imply. State "
          "the input's colorimetry if it is the same, or else add a videoconvert.");
    }
    adopt(params_for(input()), input());
  }

  void stop() override {
    direction_ = {};
    negotiated_.reset();
    restored_caps_ = {};
    changes_nothing_ = true;
  }

  [[nodiscard]] bool reads_crop_meta() const override { return !is_end_of_trip(); }
  [[nodiscard]] bool passes_frames_on() const override {
    return changes_nothing_ || settings().keep_source;
  }

 private:
  struct Negotiation {
    VideoFormat input;
    StructurePtr allowed;
    Framing framing;

    [[nodiscard]] StructurePtr outcome(const Framing& of) const {
      StructurePtr output(gst_structure_copy(allowed.get()));
      fixate_scaler_caps(input.info(), of, output.get());
      return output;
    }
  };

  /// The original is then what upstream would make unasked: neither scaled for us, nor uncropped.
  [[nodiscard]] bool is_end_of_trip() const { return settings().keep_source || settings().restore; }

  BufferPtr process(Frame frame) override {
    if (now_.restore) return restore_original(frame);
    if (meta_crop_) frame = uncropped(std::move(frame));
    for (EventPtr& tags : direction_.revised_tags(now_.direction)) push_event(tags.release());
    const bool top_first = frame.format.has_top_field_first(frame.buffer.get());
    ResizeParams params = params_for(frame.format);
    params.swaps_fields = frame.fields().size() > 1 && swaps_fields(frame.format, top_first);
    adopt(params, frame.format);
    if (!now_.keep_source) {
      return changes_nothing_ ? pass_on(std::move(frame)) : draw(frame, params);
    }

    BufferPtr result =
        changes_nothing_ ? make_writable(pass_on(frame.share())) : draw(frame, params);
    const CapsPtr caps(gst_pad_get_current_caps(transform()->sinkpad));
    keep_source(std::move(frame), caps.get(), params.placement, output().size(), result.get());
    return result;
  }

  BufferPtr restore_original(const Frame& frame) {
    Source source = source_of(frame.buffer.get());
    show(source.placement.inverse());
    return pass_on(restore(std::move(source), frame));
  }

  BufferPtr draw(Frame& frame, const ResizeParams& params) {
    BufferPtr result = render(
        frame, params.placement, [&](Job& job, const Picture& source, const Picture& target) {
          for (const Field field : frame.fields()) {
            job.backend().resize(source, target, plans_[field](params, field));
          }
        });
    if (params.swaps_fields) {
      GST_BUFFER_FLAG_UNSET(result.get(), GST_VIDEO_BUFFER_FLAG_TFF);
      if (!frame.format.has_top_field_first(frame.buffer.get())) {
        GST_BUFFER_FLAG_SET(result.get(), GST_VIDEO_BUFFER_FLAG_TFF);
      }
    }
    return result;
  }

  /// A picture turned upside down gets the field order that the output's caps state, if they do.
  [[nodiscard]] bool swaps_fields(const VideoFormat& format, bool top_first) const {
    const Framing shown = framing(format);
    const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(&output().info());
    if (!shown.orientation.reverses_y || order == GST_VIDEO_FIELD_ORDER_UNKNOWN) {
      return shown.swaps_row_parity();
    }
    return top_first != (order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST);
  }

  [[nodiscard]] Rect source_in(const VideoFormat& format) const {
    return part_of(meta_crop_.value_or(whole(format.size())), now_.crop);
  }

  [[nodiscard]] Framing framing(const VideoFormat& format) const {
    return {source_in(format).size(), direction_.orientation(now_.direction),
            now_.fit != Fit::Auto};
  }

  [[nodiscard]] ResizeParams params_for(const VideoFormat& stored) const {
    const Orientation orientation = direction_.orientation(now_.direction);
    const double pixel = orientation.transposed ? 1 / stored.pixel_aspect() : stored.pixel_aspect();
    return {.from = stored.coding(),
            .to = output().coding(),
            .placement = place(source_in(stored), orientation, output().size(),
                               pixel / output().pixel_aspect(), now_.fit, now_.align),
            .resampling = {now_.method, now_.antialias},
            .pad_color = now_.pad_color};
  }

  /// Tells upstream and other threads what becomes of frames from now on.
  void adopt(const ResizeParams& params, const VideoFormat& stored) {
    const bool unchanged = params.changes_nothing();
    if (!changes_nothing_.exchange(unchanged) && unchanged) renew_upstream_allocation();

    // Where the caps describe only the cropped picture, upstream counts from its corner.
    Placement shown = params.placement;
    if (meta_crop_ && stored.size() != input().size()) {
      shown.source.x -= meta_crop_->x;
      shown.source.y -= meta_crop_->y;
    }
    show(shown);
  }

  void show(const Placement& placement) {
    const std::scoped_lock lock(shown_mutex_);
    shown_ = placement;
  }

  Settings now_;  ///< One reading serves a frame's negotiation and its pixels.
  std::optional<Rect> meta_crop_;
  Direction direction_;
  RestoredCaps restored_caps_;
  std::optional<Negotiation> negotiated_;
  std::map<Field, Memo<plan_resize>> plans_;
  std::atomic<bool> changes_nothing_ = true;
  std::mutex shown_mutex_;
  std::optional<Placement> shown_;
};

}  // namespace

bool register_resize(GstPlugin* plugin) { return register_filter<Resize>(plugin); }

}  // namespace cudafilters

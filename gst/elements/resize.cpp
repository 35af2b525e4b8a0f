#include <map>

#include "core/memo.hpp"
#include "core/resize/plan.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/base/size_fixation.hpp"
#include "gst/elements/elements.hpp"

namespace cudafilters {
namespace {

constexpr const char* kPixelAspect = "pixel-aspect-ratio";
constexpr std::uint32_t kBlack = 0xFF000000;

struct ResizeSettings {
  ResizeMethod method = ResizeMethod::Bicubic;
  bool antialias = true;
};

void allow_any_pixel_aspect(GstStructure* caps) {
  gst_structure_set(caps, kPixelAspect, GST_TYPE_FRACTION_RANGE, 1, G_MAXINT, G_MAXINT, 1, nullptr);
}

/// Caps that leave out colorimetry or chroma site imply them by the frame's size. Where the new
/// size would imply others, this writes down those of the input.
void keep_implied_color(const GstCaps* from, GstStructure* to) {
  const CapsPtr caps(gst_caps_fixate(gst_caps_new_full(gst_structure_copy(to), nullptr)));
  const GstVideoInfo input = VideoFormat(from).info();
  const GstVideoInfo output = VideoFormat(caps.get()).info();
  const auto keep = [&](const char* field, gchar* value) {
    if (value != nullptr && gst_structure_has_field(to, field) == FALSE) {
      gst_structure_set(to, field, G_TYPE_STRING, value, nullptr);
    }
    g_free(value);
  };
  if (gst_video_colorimetry_is_equal(&input.colorimetry, &output.colorimetry) == FALSE) {
    keep("colorimetry", gst_video_colorimetry_to_string(&input.colorimetry));
  }
  if (input.chroma_site != output.chroma_site) {
    keep("chroma-site", gst_video_chroma_site_to_string(input.chroma_site));
  }
}

class Resize final : public FrameFilter, public Configured<ResizeSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudaresize",
      .type_name = "GstCudaFiltersResize",
      .long_name = "CUDA video scaler",
      .classification = "Filter/Converter/Video/Scaler",
      .description = "Resizes as Pillow does, to the size that the caps ask for",
      .interlacing = Interlacing::ByField,
      .drops_late_frames = true};

  static Properties<Settings> properties() {
    using enum ResizeMethod;
    return {
        {&Settings::method,
         {"method", "Method", "How samples are interpolated"},
         enum_type<ResizeMethod>("GstCudaFiltersResizeMethod",
                                 {{Nearest, "nearest", "The sample under the centre"},
                                  {Bilinear, "bilinear", "Linear"},
                                  {Bicubic, "bicubic", "Cubic, with a = -0.5"},
                                  {Lanczos, "lanczos", "Lanczos with three lobes"},
                                  {Area, "area", "The mean over the exact area"},
                                  {Decimate, "decimate", "The sample at the top left corner"}})},
        {&Settings::antialias,
         {"antialias", "Antialias", "Widen bilinear, bicubic and lanczos when shrinking"}},
    };
  }

  void widen_caps(GstStructure* caps) const override {
    gst_structure_remove_fields(caps, "width", "height", nullptr);
    if (gst_structure_has_field(caps, kPixelAspect) != FALSE) allow_any_pixel_aspect(caps);
  }

  void fixate_caps(GstPadDirection direction, const GstCaps* from,
                   GstStructure* to) const override {
    if (gst_structure_has_field(to, kPixelAspect) == FALSE) {
      gst_structure_set(to, kPixelAspect, GST_TYPE_FRACTION, 1, 1, nullptr);
      if (direction == GST_PAD_SINK) allow_any_pixel_aspect(to);
    }
    fixate_size(gst_caps_get_structure(from, 0), to);
    if (direction == GST_PAD_SINK) keep_implied_color(from, to);
  }

  // Where the caps do not let the pixels' shape keep the picture's, borders do.
  void configure() override {
    const auto pixel_aspect = [](const GstVideoInfo& info) {
      return info.par_n > 0 ? static_cast<double>(info.par_n) / info.par_d : 1.0;
    };
    const GstVideoInfo& from = input().info();
    const Format& format = input().format();
    const PlaneFormat& coarsest = format.planes[format.plane_count - 1];
    const int fields = GST_VIDEO_INFO_IS_INTERLACED(&from) ? 2 : 1;
    area_ =
        fit_inside(output().size(),
                   pixel_aspect(from) / pixel_aspect(output().info()) * from.width / from.height,
                   {coarsest.step_x, coarsest.step_y * fields});
  }

  [[nodiscard]] bool passes_frames_on() const override {
    return area_ == output().whole() && area_ == input().whole();
  }

 private:
  BufferPtr process(Frame frame) override {
    if (passes_frames_on()) return pass_on(std::move(frame));

    const bool bordered = area_ != output().whole();
    const Settings now = settings();
    const ResizeParams params{input().size(), area_.size(), now.method, now.antialias,
                              input().chroma_site()};
    return render(frame, area_, [&](Job& job, const Picture& source, const Picture& target) {
      if (bordered) {
        job.backend().fill(target, encode_color(kBlack, *target.format, output().colorimetry()));
      }
      for (const Field field : frame.fields()) {
        job.backend().filter(field_of(source, field), field_of(crop(target, area_), field),
                             plans_[field](*source.format, field, params), {});
      }
    });
  }

  Rect area_;
  std::map<Field, Memo<plan_resize>> plans_;
};

}  // namespace

bool register_resize(GstPlugin* plugin) { return register_filter<Resize>(plugin); }

}  // namespace cudafilters

#include "gst/elements/gauss/gauss.hpp"

#include <map>
#include <utility>

#include "core/separable/operator.hpp"
#include "core/util/memo.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/gauss/privacy_blur.hpp"
#include "gst/elements/gauss/settings.hpp"
#include "gst/meta/carry.hpp"
#include "gst/meta/results.hpp"
#include "gst/meta/source.hpp"
#include "gst/util/direction.hpp"

namespace cudafilters {
namespace {

class Gauss final : public FrameFilter, public Configured<GaussSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudagauss",
      .type_name = "GstCudaFiltersGauss",
      .long_name = "CUDA Gaussian blur",
      .classification = "Filter/Effect/Video",
      .description = "Blurs, sharpens or differentiates with a true Gaussian of any width",
      .takes = any_format,
      .interlacing = Interlacing::ByField,
      .drops_late_frames = true};

  static Properties<Settings> properties() { return gauss_properties(); }

  [[nodiscard]] bool passes_frames_on() const override {
    const Settings now = settings();
    return now.region == Area::Meta || now.params().changes_nothing();
  }

  [[nodiscard]] bool uses_boxes() const override { return settings().region == Area::Meta; }

  void start() override {
    privacy_.restart();
    direction_ = {};
  }

  void configure() override { privacy_.set_size(input().size()); }

  EventPtr pass_downstream(EventPtr event) override {
    return direction_.follow(std::move(event), GST_VIDEO_ORIENTATION_IDENTITY);
  }

  void flush() override {
    FrameFilter::flush();
    privacy_.flush();
  }

 private:
  BufferPtr process(Frame frame) override {
    const Settings now = settings();
    privacy_.check(now);
    if (now.region == Area::Frame) return blur_frame(std::move(frame), now.params());

    BufferPtr result = hide_boxes(std::move(frame), now);
    if (!has_source(result.get())) return result;
    result = make_writable(std::move(result));
    mark_source_hidden(result.get());
    return result;
  }

  BufferPtr hide_boxes(Frame frame, const Settings& now) {
    const RoiBlurParams params =
        privacy_.choose(frame, direction_.orientation(GST_VIDEO_ORIENTATION_AUTO), now, element());
    if (!params.invert && params.boxes.empty() && params.areas.empty()) {
      return pass_on(std::move(frame));
    }
    BufferPtr result = render(frame, [&](Job& job, const Picture& source, const Picture& target) {
      privacy_.draw(job, source, target, frame.fields(), params);
    });
    remove_pixel_results(result.get());
    return result;
  }

  BufferPtr blur_frame(Frame frame, const GaussParams& params) {
    if (params.changes_nothing()) return pass_on(std::move(frame));

    OwnedPlane unrounded;
    BufferPtr result = render(frame, [&](Job& job, const Picture& source, const Picture& target) {
      if (params.unrounded) {
        unrounded = job.write_plane(source.size(), kFloatSample,
                                    unrounded_channels(*source.format, params));
      }
      for (const Field field : frame.fields()) {
        job.get<SeparableOperator>().filter(
            field_of(source, field), field_of(target, field),
            plans_[field](*source.format, source.size(), field, params),
            field_of(unrounded.view, field));
      }
    });
    if (unrounded.values) attach_plane(result.get(), "gauss", unrounded);
    return result;
  }

  std::map<Field, Memo<plan_gauss>> plans_;
  PrivacyBlur privacy_;
  Direction direction_;
};

}  // namespace

bool register_gauss(GstPlugin* plugin) { return register_filter<Gauss>(plugin); }

}  // namespace cudafilters

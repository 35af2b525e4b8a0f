#include "gst/elements/compare/compare.hpp"

#include <optional>
#include <string>
#include <utility>

#include "core/compare/operator.hpp"
#include "core/util/error.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/base/luma_filter.hpp"
#include "gst/base/mask_combiner.hpp"
#include "gst/elements/compare/background.hpp"
#include "gst/elements/compare/image_file.hpp"
#include "gst/elements/compare/reference_frame.hpp"
#include "gst/elements/compare/settings.hpp"
#include "gst/meta/results.hpp"
#include "gst/util/direction.hpp"

namespace cudafilters {
namespace {

class Compare final : public LumaFilter, public Configured<CompareSettings> {
 public:
  using LumaFilter::LumaFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudacompare",
      .type_name = "GstCudaFiltersCompare",
      .long_name = "CUDA luma comparison",
      .classification = "Filter/Analyzer/Video",
      .description = "Makes a mask by a threshold, a range of colours, a background or an image",
      .takes = any_format,
      .interlacing = Interlacing::ByField,
      .drops_late_frames = false};

  static Properties<Settings> properties() { return Settings::properties(); }

  EventPtr pass_downstream(EventPtr event) override {
    return direction_.follow(std::move(event), GST_VIDEO_ORIENTATION_IDENTITY);
  }

  void configure() override { image_.reset(); }

  void drop_leases() override { forget_frames(); }

  void flush() override {
    LumaFilter::flush();
    forget_frames();
  }

  void stop() override {
    direction_ = {};
    file_.reset();
    image_.reset();
  }

 private:
  /// A sample, and the frame that it was converted to.
  struct Image {
    SharedSample sample;
    Orientation rotation;
    Frame frame;
  };

  [[nodiscard]] bool shows_result() const override {
    return settings().output == LumaOutput::Result;
  }
  [[nodiscard]] bool makes_mask() const override { return true; }

  BufferPtr process(Frame frame) override {
    const Settings now = settings();
    if (std::exchange(last_reference_, now.reference) != now.reference) forget_frames();
    Frame* const image = image_for(now);
    MaskCombiner combiner(frame, now.combine);
    const bool is_interlaced = frame.fields().size() > 1;
    if (now.reference == Reference::Background) background_.see(frame);

    std::optional<Future<MaskCount>> compared;
    std::optional<Future<std::uint64_t>> recounted;
    BufferPtr result = show_or_attach(
        std::move(frame), kMaskPlane, [&](Job& job, const Picture& source, const Plane& mask) {
          const ColorSpace& space = input().color_space();
          if (now.reference == Reference::Background) {
            background_.subtract(job, now, ColorReader::yuv(source, space, is_interlaced), mask);
          } else if (now.reference == Reference::Hsv) {
            job.get<MaskOperator>().select(ColorReader::rgb(source, space, is_interlaced),
                                           now.colors(), mask);
          } else {
            compared = compare_luma(job, now, Luma(source), image, mask);
          }
          combiner.apply(job, mask);
          if (now.post_messages && (!compared || now.combine != Combination::Replace)) {
            recounted = job.get<MaskOperator>().count(mask);
          }
        });
    if (now.post_messages) {
      MaskCount counted = compared ? compared->get() : MaskCount();
      if (recounted) counted.count = recounted->get();
      post_result(result.get(), report(now, counted));
    }
    return result;
  }

  /// Counts only for a message.
  std::optional<Future<MaskCount>> compare_luma(Job& job, const Settings& now, const Luma& source,
                                                Frame* image, const Plane& mask) {
    Comparison comparison = now.comparison(input().format());
    if (image != nullptr) comparison.image = Luma(job.read(*image));
    if (const std::optional<float> rate = now.averaging_rate()) {
      const bool restarts = !average_.memory;
      if (restarts) average_ = job.memory().lease(RunningAverage::layout(source.size()));
      comparison.average = RunningAverage{average_.view, *rate, restarts};
    }
    auto& comparer = job.get<CompareOperator>();
    if (now.post_messages) return comparer.compare_and_count(source, comparison, mask);
    comparer.compare(source, comparison, mask);
    return std::nullopt;
  }

  void forget_frames() {
    average_ = {};
    background_ = {};
  }

  [[nodiscard]] StructurePtr report(const Settings& now, MaskCount counted) const {
    const auto [count, threshold] = counted;
    const double fraction = count / static_cast<double>(input().size().area());
    StructurePtr fields(gst_structure_new(kInfo.name, "count", G_TYPE_UINT, count, "fraction",
                                          G_TYPE_DOUBLE, fraction, nullptr));
    if (now.reference == Reference::Value || now.reference == Reference::Otsu) {
      gst_structure_set(fields.get(), "level", G_TYPE_INT, threshold, nullptr);
    }
    return fields;
  }

  /// Null unless the reference is an image.
  Frame* image_for(const Settings& now) {
    if (now.reference != Reference::File && now.reference != Reference::Sample) return nullptr;
    const auto [sample, upright] =
        now.reference == Reference::File ? file(now) : ImageFile{now.reference_sample, {}};
    if (!sample) {
      throw Error(Error::Kind::Settings,
                  "There is no reference. With reference=sample, set reference-sample before the "
                  "first frame.");
    }
    // Frames are compared as they are stored, so an upright image is laid as they lie.
    const Orientation rotation =
        upright ? upright->then(direction_.orientation(GST_VIDEO_ORIENTATION_AUTO).inverse())
                : Orientation{};
    if (!image_ || image_->sample != sample || image_->rotation != rotation) {
      image_ = {sample, rotation, reference_frame(sample.get(), rotation, input(), element())};
    }
    return &image_->frame;
  }

  const ImageFile& file(const Settings& now) {
    if (now.reference_location.empty()) {
      throw Error(Error::Kind::Settings,
                  "There is no reference. With reference=file, set reference-location.");
    }
    if (!file_) file_ = decode_image(now.reference_location);
    return *file_;
  }

  Reference last_reference_ = Reference::Value;
  Leased<Plane> average_;
  Background background_;
  Direction direction_;
  std::optional<ImageFile> file_;
  std::optional<Image> image_;
};

}  // namespace

bool register_compare(GstPlugin* plugin) { return register_filter<Compare>(plugin); }

}  // namespace cudafilters

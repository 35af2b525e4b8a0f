#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/label/report.hpp"
#include "gst/base/errors.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/detections.hpp"
#include "gst/meta/results.hpp"

namespace cudafilters {
namespace {

constexpr const char* kBoxType = "region";

/// Analytics metas grow with the square of their entries.
constexpr int kMaxBoxes = 4096;

enum class Connectivity : std::uint8_t { Four = 4, Eight = 8 };
enum class Output : std::uint8_t { Passthrough, Overlay };

struct LabelSettings {
  int threshold = -1;
  bool invert = false;
  Connectivity connectivity = Connectivity::Eight;
  Output output = Output::Passthrough;
  bool attach_plane = false;
  int max_regions = 65536;
  int max_boxes = 256;
  std::string location;
  std::string summary_location;
  bool post_messages = false;

  [[nodiscard]] LabelRule rule(const Format& format) const {
    if (threshold > format.sample.max_level()) {
      throw Error(Error::Kind::Settings, "The threshold is ", threshold, ", but luma in ",
                  format.name, " ends at ", format.sample.max_level(),
                  ". Lower it, or set -1 for half the range.");
    }
    return {.threshold = threshold < 0 ? format.sample.mid_level() : threshold,
            .invert = invert,
            .diagonal = connectivity == Connectivity::Eight};
  }
};

/// What one frame's labelling found.
struct Findings {
  std::size_t count = 0;
  std::vector<Region> rows;
  std::vector<Rect> boxes;
  std::vector<int> box_labels;
  BufferPtr label_pixels;
  Plane label_plane;
};

class Label final : public FrameFilter, public Configured<LabelSettings> {
 public:
  using FrameFilter::FrameFilter;

  static constexpr ElementInfo kInfo{
      .name = "cudalabel",
      .type_name = "GstCudaFiltersLabel",
      .long_name = "CUDA region labeller",
      .classification = "Filter/Analyzer/Video",
      .description = "Finds and measures connected regions, numbered as SciPy numbers them",
      .interlacing = Interlacing::Refused,
      .drops_late_frames = false};

  static Properties<Settings> properties() {
    return {
        {&Settings::threshold,
         {"threshold", "Threshold", "The lowest luma of the foreground (-1: half the range)"},
         -1,
         65535},
        {&Settings::invert,
         {"invert", "Invert", "Take luma below the threshold as the foreground"}},
        {&Settings::connectivity,
         {"connectivity", "Connectivity", "Which neighbours touch"},
         enum_type<Connectivity>(
             "GstCudaFiltersConnectivity",
             {{Connectivity::Four, "4", "Those that share a side"},
              {Connectivity::Eight, "8", "Those that share a side or a corner"}})},
        {&Settings::output,
         {"output", "Output", "The picture that goes on", Changes::UpToReady},
         enum_type<Output>(
             "GstCudaFiltersLabelOutput",
             {{Output::Passthrough, "passthrough", "The input, uncopied"},
              {Output::Overlay, "overlay", "The input with regions tinted and boxed"}})},
        {&Settings::attach_plane,
         {"attach-plane", "Attach plane", "Attach every pixel's label as plane \"labels\""}},
        {&Settings::max_regions,
         {"max-regions", "Most regions", "How many regions of a frame the table lists"},
         0,
         G_MAXINT},
        {&Settings::max_boxes,
         {"max-boxes", "Most boxes", "How many of the largest regions get a box"},
         0,
         kMaxBoxes},
        {&Settings::location,
         {"location", "Location", "File with a row for each region: CSV, or JSON Lines if *.jsonl",
          Changes::UpToReady}},
        {&Settings::summary_location,
         {"summary-location", "Summary location", "File with a row for each frame, likewise",
          Changes::UpToReady}},
        {&Settings::post_messages,
         {"post-messages", "Post messages", "Post each frame's count on the bus"}},
    };
  }

  [[nodiscard]] bool passes_frames_on() const override {
    return settings().output == Output::Passthrough;
  }

  void start() override {
    const Settings now = settings();
    report_.emplace(now.location, now.summary_location);
    warned_of_truncation_ = false;
  }

  void drain() override {
    if (report_) report_->flush();
  }

  void stop() override {
    if (auto report = std::exchange(report_, std::nullopt)) report->flush();
  }

 private:
  BufferPtr process(Frame frame) override {
    const Settings now = settings();
    const Findings found = find(frame, now);
    BufferPtr result =
        now.output == Output::Passthrough
            ? make_writable(pass_on(std::move(frame)))
            : render(frame, [&](Job& job, const Picture& source, const Picture& target) {
                job.backend().overlay(source, target,
                                      overlay_style(*source.format, input().colorimetry()),
                                      found.boxes);
              });
    attach(found, result.get());
    report(found, result.get(), now);
    return result;
  }

  Findings find(Frame& frame, const Settings& now) {
    Job job(engine(), element());
    const auto regions = job.backend().label(job.read(frame), now.rule(input().format()));
    Findings found;
    found.count = regions.size();
    found.rows = tabulate(regions, now.max_regions, input().size());
    for (const std::uint32_t index : largest(regions, now.max_boxes)) {
      found.boxes.push_back(regions[index].box());
      found.box_labels.push_back(static_cast<int>(index) + 1);
    }
    if (now.attach_plane) {
      found.label_plane = job.write_wide(found.label_pixels, input().size(), 1);
      job.backend().paint_labels(found.label_plane);
    }
    job.finish();
    return found;
  }

  void attach(const Findings& found, GstBuffer* buffer) const {
    attach_regions(buffer, found.rows, found.count, input().size());
    attach_detections(buffer, kBoxType, found.boxes);
    attach_boxes(buffer, kBoxType, found.boxes, found.box_labels);
    remove_plane(buffer, "labels");
    if (found.label_pixels) {
      attach_plane(buffer, "labels", "uint32", found.label_plane, found.label_pixels.get());
    }
  }

  void report(const Findings& found, const GstBuffer* buffer, const Settings& now) {
    const bool truncated = found.rows.size() < found.count;
    if (truncated && !std::exchange(warned_of_truncation_, true)) {
      post_warning(element(), GST_RESOURCE_ERROR_SETTINGS,
                   concat("A frame has ", found.count, " regions, and the table lists the first ",
                          found.rows.size(), ". Raise max-regions to list more."));
    }
    const GstClockTime time = GST_BUFFER_PTS(buffer);
    if (report_) {
      report_->add_frame(GST_CLOCK_TIME_IS_VALID(time) ? std::optional(time) : std::nullopt,
                         found.rows, found.count);
    }
    if (now.post_messages) {
      post_result(buffer,
                  StructurePtr(gst_structure_new(
                      kInfo.name, "count", G_TYPE_UINT, static_cast<guint>(found.count),
                      "truncated", G_TYPE_BOOLEAN, static_cast<gboolean>(truncated), nullptr)));
    }
  }

  std::optional<RegionReport> report_;
  bool warned_of_truncation_ = false;
};

}  // namespace

bool register_label(GstPlugin* plugin) { return register_filter<Label>(plugin); }

}  // namespace cudafilters

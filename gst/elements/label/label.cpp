#include "gst/elements/label/label.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/distance/operator.hpp"
#include "core/label/operator.hpp"
#include "core/label/report.hpp"
#include "core/util/error.hpp"
#include "core/watershed/operator.hpp"
#include "gst/base/box_users.hpp"
#include "gst/base/failure_watch.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/label/settings.hpp"
#include "gst/memory/attached_plane.hpp"
#include "gst/meta/carry.hpp"
#include "gst/meta/findings.hpp"
#include "gst/meta/results.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

constexpr const char* kBoxType = "region";

using Mode = LabelSettings::Mode;
using Output = LabelSettings::Output;

/// A frame in a batch, with the settings that held when it came.
struct Item {
  Item(Frame input, const LabelSettings& settings, bool has_box_user)
      : frame(std::move(input)),
        mask(settings.mode == Mode::Mask ? std::optional(mask_of(frame)) : std::nullopt),
        rule(settings.rule(frame.format.format(), has_box_user)),
        split(settings.mode != Mode::Equal ? settings.split : 0),
        attaches_plane(settings.attach_plane),
        posts_message(settings.post_messages) {}

  Frame frame;
  std::optional<Frame> mask;
  LabelRule rule;
  double split;
  bool attaches_plane;
  bool posts_message;

  // Once it is labelled.
  std::size_t task = 0;
  std::uint32_t count = 0;
  RegionTable table;
  std::vector<Rect> boxes;
  std::vector<int> box_labels;
  OwnedPlane labels;

  [[nodiscard]] bool truncated() const { return table.rows.size() < count; }
};

class Label final : public Filter, public Configured<LabelSettings> {
 public:
  using Filter::Filter;

  static constexpr ElementInfo kInfo{
      .name = "cudalabel",
      .type_name = "GstCudaFiltersLabel",
      .long_name = "CUDA region labeller",
      .classification = "Filter/Analyzer/Video",
      .description = "Finds and measures connected regions, numbered as SciPy numbers them",
      .takes = any_format,
      .interlacing = Interlacing::Refused,
      .drops_late_frames = false};

  static Properties<Settings> properties() { return Settings::properties(); }

  [[nodiscard]] CapsPtr add_formats(GstPadDirection direction, CapsPtr caps) const override {
    if (prefers_equal_caps()) return caps;
    return for_measurements(direction, std::move(caps),
                            settings().output == Output::Mask ? "GRAY8" : "RGBA,GRAY16_LE");
  }

  [[nodiscard]] bool prefers_equal_caps() const override {
    const Output shown = settings().output;
    return shown == Output::Passthrough || shown == Output::Overlay;
  }

  [[nodiscard]] CapsPtr choose_formats(const GstCaps* /*from*/, CapsPtr candidates) const override {
    return preferring(std::move(candidates), "RGBA");
  }

  [[nodiscard]] bool passes_frames_on() const override { return shown_ == Output::Passthrough; }
  [[nodiscard]] guint held_frames() const override { return batch_size_ - 1; }
  [[nodiscard]] bool drains_freely() const override { return true; }

  [[nodiscard]] bool needs_every_frame() const override {
    const Settings now = settings();
    return !now.location.empty() || !now.summary_location.empty() || now.post_messages;
  }

  void start() override {
    const Settings now = settings();
    shown_ = now.output;
    report_.emplace(now.location, now.summary_location, now.measure == Settings::Measure::Shape);
    if (!now.location.empty() || !now.summary_location.empty()) failure_.emplace(element());
    warned_of_truncation_ = false;
  }

  void configure() override {
    batch_size_ = std::min(settings().batch_size, label_capacity(input().size()));
    has_box_user_ = has_box_user_behind(transform()->srcpad);
    set_latency_of_held_frames();
  }

  void accept(Frame frame) override {
    // GstBaseTransform flags the next output after a break, so that has to be this frame.
    const bool discontinuous = GST_BUFFER_IS_DISCONT(frame.buffer.get());
    labelled_.clear();
    if (discontinuous) {
      label_batch();
      push_pending();
    }
    waiting_.emplace_back(std::move(frame), settings(), has_box_user_);
    if (discontinuous || std::ssize(waiting_) >= batch_size_) label_batch();
  }

  BufferPtr produce() override {
    if (labelled_.empty()) return nullptr;
    Item item = std::move(labelled_.front());
    labelled_.pop_front();
    BufferPtr result = show(item);
    attach(item, result.get());
    post_count(item, result.get());
    return result;
  }

  void drain() override {
    labelled_.clear();
    label_batch();
  }

  // A run that fails before its first frame keeps the previous tables.
  void finish() override {
    if (report_ && failure_ && !failure_->has_failed()) report_->begin();
  }

  void flush() override {
    waiting_.clear();
    labelled_.clear();
  }

  void drop_leases() override {
    labelled_.clear();
    state_.reset();
  }

  // Downstream has stopped already, so only tables and messages can tell of the last batch.
  void stop() override {
    labelled_.clear();
    run_guarded(element(), [&] { label_batch(); });
    report_.reset();
    failure_.reset();
    for (const Item& item : labelled_) post_count(item, item.frame.buffer.get());
  }

 private:
  void post_count(const Item& item, const GstBuffer* frame) const {
    if (!item.posts_message) return;
    post_result(frame, StructurePtr(gst_structure_new(
                           kInfo.name, "count", G_TYPE_UINT, item.count, "truncated",
                           G_TYPE_BOOLEAN, static_cast<gboolean>(item.truncated()), nullptr)));
  }

  void label_batch() {
    if (waiting_.empty()) return;
    std::deque<Item> batch = std::exchange(waiting_, {});
    Job job(engine(), element());
    std::vector<LabelTask> tasks;
    for (Item& item : batch) {
      const Luma picture(job.read(item.frame));
      item.task = tasks.size();
      tasks.push_back({item.mask ? Luma(job.read(*item.mask)) : picture, picture, item.rule});
      if (item.split > 0) split(job, item.split, tasks.back());
    }
    auto& labeller = job.get<LabelOperator>();
    if (!state_) state_ = labeller.create_state();
    const std::vector<RegionCount> counts = labeller.find(tasks, *state_).get();
    const Future<std::vector<Labelling>> measured = labeller.measure(counts, *state_);
    for (Item& item : batch) {
      if (!item.attaches_plane) continue;
      item.labels = job.write_plane(input().size(), kUint32Sample);
      labeller.paint_labels(*state_, item.task, item.labels.view);
    }
    job.finish();
    const std::vector<Labelling> found = measured.get();
    for (Item& item : batch) record(found[item.task], item);
    labelled_ = std::move(batch);
  }

  /// Makes `task` label the parts of its regions.
  static void split(Job& job, double depth, LabelTask& task) {
    LabelRule& rule = task.rule;
    const Size size = task.levels.size();
    const Leased<Plane> squares = job.memory().lease(Relief::layout(size));
    const Plane links = job.borrow(picture_of(format_named("GRAY8"), size)).planes[0];
    job.get<DistanceOperator>().measure({task.levels, rule.threshold, rule.invert},
                                        {.squares = squares.view});
    job.get<WatershedOperator>().split({squares.view, rule.diagonal, depth}, links);
    task.levels = Luma(links);
    rule = rule.on_links();
  }

  void record(const Labelling& found, Item& item) {
    item.count = found.count;
    item.table = tabulate(found, item.rule, input().size());
    for (const RegionSums& region : largest(found.measured, item.rule.max_boxes)) {
      item.boxes.push_back(region.box());
      item.box_labels.push_back(static_cast<int>(region.label));
    }
    if (item.truncated() && !std::exchange(warned_of_truncation_, true)) {
      post_warning(element(), GST_RESOURCE_ERROR_SETTINGS,
                   concat("A frame has ", item.count, " regions, and the table lists the first ",
                          item.table.rows.size(), ". Raise max-regions to list more."));
    }
    const GstClockTime time = GST_BUFFER_PTS(item.frame.buffer.get());
    if (report_) {
      report_->add_frame(GST_CLOCK_TIME_IS_VALID(time) ? std::optional(time) : std::nullopt,
                         item.table, item.count);
    }
  }

  BufferPtr show(Item& item) {
    if (shown_ == Output::Passthrough) return make_writable(pass_on(std::move(item.frame)));
    if (shown_ == Output::Labels && output().format().sample.bytes() == 2 &&
        item.count > G_MAXUINT16) {
      throw Error(Error::Kind::Settings, "A frame has ", item.count,
                  " regions, and GRAY16_LE can number ", G_MAXUINT16,
                  ". Ask for RGBA, or drop small regions with min-area.");
    }
    return render(item.frame, [&](Job& job, const Picture& source, const Picture& target) {
      if (shown_ == Output::Overlay) {
        job.get<LabelOperator>().overlay(*state_, item.task, source, target,
                                         overlay_style(*source.format, input().color_space()),
                                         item.boxes);
      } else {
        job.get<LabelOperator>().paint_labels(*state_, item.task, as_one_channel(target.planes[0]));
      }
    });
  }

  void attach(const Item& item, GstBuffer* buffer) const {
    attach_regions(buffer, item.table, item.count, input().size());
    Findings findings(buffer);
    findings.replace(kBoxType, item.boxes, item.box_labels, item.boxes.size() == item.count);
    findings.write_to(buffer);
    remove_plane(buffer, "labels");
    if (item.labels.values) attach_plane(buffer, "labels", item.labels);
  }

  Output shown_ = Output::Passthrough;
  int batch_size_ = 1;
  bool has_box_user_ = false;
  std::deque<Item> waiting_;

  /// The batch that `state_` holds. What downstream refuses of it is dropped.
  std::deque<Item> labelled_;
  std::unique_ptr<LabelState> state_;
  std::optional<RegionReport> report_;
  std::optional<FailureWatch> failure_;
  bool warned_of_truncation_ = false;
};

}  // namespace

bool register_label(GstPlugin* plugin) { return register_filter<Label>(plugin); }

}  // namespace cudafilters

#include "gst/elements/track/track.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/track/tracker.hpp"
#include "core/util/error.hpp"
#include "gst/base/failure_watch.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/track/report.hpp"
#include "gst/meta/carry.hpp"
#include "gst/meta/tracks.hpp"
#include "gst/util/direction.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

constexpr int kMostAge = 10000;
constexpr int kMostBackfill = 300;
constexpr std::size_t kMostLines = 256;

struct TrackSettings {
  int max_age = 15;
  int backfill = 0;
  NumberRows lines;
  std::string location;
  std::string crossings_location;
};

// GStreamer reads "<1,2,3,4>,<5,6,7,8>" as its first array, so a flat one cannot be trusted.
std::vector<Line> lines_in(const NumberRows& rows) {
  const auto is_near = [](double number) { return std::abs(number) <= G_MAXINT; };
  std::vector<Line> lines;
  for (const std::vector<double>& ends : rows) {
    if (rows.size() > kMostLines || ends.size() != 4 || !std::ranges::all_of(ends, is_near) ||
        std::hypot(ends[2] - ends[0], ends[3] - ends[1]) < 1) {
      throw Error(
          Error::Kind::Settings, "Give up to ", kMostLines,
          " lines, each of four numbers and some length, as in "
          "lines=\"<<x1,y1,x2,y2>,<x1,y1,x2,y2>>\". Even one needs both pairs of brackets.");
    }
    lines.push_back({{ends[0], ends[1]}, {ends[2], ends[3]}});
  }
  return lines;
}

class BoxTracker final : public Filter, public Configured<TrackSettings> {
 public:
  using Filter::Filter;

  static constexpr ElementInfo kInfo{
      .name = "boxtracker",
      .type_name = "GstCudaFiltersBoxTracker",
      .long_name = "Box tracker",
      .classification = "Filter/Analyzer/Video",
      .description = "Follows boxes from frame to frame, and counts those that cross lines",
      .takes = any_format,
      .interlacing = Interlacing::ByField,
      .drops_late_frames = false};

  static Properties<Settings> properties() {
    const Condition<Settings> has_lines{"lines",
                                        [](const Settings& now) { return !now.lines.empty(); }};
    return {
        {&Settings::max_age,
         {"max-age", "Most age", "The frames in a row for which a missed box is predicted"},
         0,
         kMostAge},
        {&Settings::backfill,
         {"backfill", "Backfill", "Delay the stream by so many frames, and extend new tracks back",
          Changes::UpToReady},
         0,
         kMostBackfill},
        {&Settings::lines, {"lines", "Lines", "Where crossings count: <<x1,y1,x2,y2>,...>"}},
        {&Settings::location,
         {"location", "Location", "The file for a row for each box", Changes::UpToReady}},
        {&Settings::crossings_location,
         {"crossings-location", "Crossings location", "The file for a row for each crossing",
          Changes::UpToReady},
         {has_lines}},
    };
  }

  [[nodiscard]] bool passes_frames_on() const override { return true; }
  [[nodiscard]] guint held_frames() const override { return rule_.backfill; }
  [[nodiscard]] bool needs_every_frame() const override { return true; }
  [[nodiscard]] bool uses_boxes() const override { return true; }

  void start() override {
    const Settings now = settings();
    rule_.backfill = now.backfill;
    tracker_ = {};
    totals_.clear();
    direction_ = {};
    has_warned_of_too_many_ = false;
    has_warned_of_lost_ = false;
    report_.emplace(now.location, now.crossings_location);
    if (!now.location.empty() || !now.crossings_location.empty()) failure_.emplace(element());
  }

  void configure() override {
    rule_.frame = input().size();
    set_latency_of_held_frames();
  }

  EventPtr pass_downstream(EventPtr event) override {
    return direction_.follow(std::move(event), GST_VIDEO_ORIENTATION_IDENTITY);
  }

  void accept(Frame frame) override {
    const Settings now = settings();
    if (!now.lines.empty() && direction_.is_tagged_as_rotated()) {
      throw Error(
          Error::Kind::Input,
          "The video is tagged as rotated or mirrored, so the lines lie elsewhere than in a "
          "player. Put a cudaresize video-direction=auto right after the decoder, without "
          "keep-source.");
    }
    rule_.max_age = now.max_age;
    rule_.lines = lines_in(now.lines);
    const GstClockTime time = running_time_of(frame.buffer.get());
    TrackedFrame tracked = tracker_.follow(sightings_in(frame.buffer.get()), time, rule_);
    waiting_.push_back({std::move(frame), std::move(tracked)});
    if (std::ssize(waiting_) > rule_.backfill) release_oldest();
  }

  BufferPtr produce() override {
    if (released_.empty()) return nullptr;
    auto [frame, tracked] = std::move(released_.front());
    released_.pop_front();
    BufferPtr result = make_writable(pass_on(std::move(frame)));
    attach_tracks(result.get(), tracked.boxes);
    return result;
  }

  void drain() override {
    while (!waiting_.empty()) release_oldest();
    tracker_.end_tracks();
  }

  // A run that fails before its first frame keeps the previous tables.
  void finish() override {
    if (report_ && failure_ && !failure_->has_failed()) report_->begin();
  }

  void flush() override {
    waiting_.clear();
    released_.clear();
    tracker_.end_tracks();
  }

  // Downstream has stopped already, so only tables and messages can tell of the last frames.
  void stop() override {
    run_guarded(element(), [&] { drain(); });
    report_.reset();
    failure_.reset();
  }

 private:
  struct Item {
    Frame frame;
    TrackedFrame tracked;
  };

  [[nodiscard]] GstClockTime running_time_of(const GstBuffer* frame) const {
    if (segment().format != GST_FORMAT_TIME) return GST_CLOCK_TIME_NONE;
    return gst_segment_to_running_time(&segment(), GST_FORMAT_TIME, GST_BUFFER_PTS(frame));
  }

  std::vector<Sighting> sightings_in(GstBuffer* frame) {
    const Findings findings(frame);
    if (!findings.lost_types().empty() && !std::exchange(has_warned_of_lost_, true)) {
      post_warning(element(), GST_RESOURCE_ERROR_SETTINGS,
                   "A frame has lost boxes on its way here, and those are neither followed nor "
                   "counted. If cudalabel made them, raise its max-boxes.");
    }
    std::vector<Sighting> sightings;
    for (const Detection& found : findings.distinct_boxes()) {
      const Rect box = found.outline();
      const bool is_sound = box.width >= 0 && box.height >= 0 && std::isfinite(found.angle);
      if (is_sound && !found.is_predicted) sightings.push_back({found.type, box, found.confidence});
    }
    if (sightings.size() <= kMostTracks) return sightings;
    if (!std::exchange(has_warned_of_too_many_, true)) {
      post_warning(
          element(), GST_RESOURCE_ERROR_SETTINGS,
          concat("A frame has ", sightings.size(), " boxes, and only the first ", kMostTracks,
                 " are followed. Drop small or doubtful ones before this element."));
    }
    sightings.resize(kMostTracks);
    return sightings;
  }

  void release_oldest() {
    Item& item = released_.emplace_back(std::move(waiting_.front()));
    waiting_.pop_front();
    tracker_.extend_back(item.tracked, rule_);
    if (report_) report_->add_frame(GST_BUFFER_PTS(item.frame.buffer.get()), item.tracked);
    for (const auto& [line, track, type, direction] : item.tracked.crossings) {
      auto& [forward, backward] = totals_[line];
      ++(direction == Crossing::Forward ? forward : backward);
      post_result(item.frame.buffer.get(),
                  StructurePtr(gst_structure_new(
                      kInfo.name, "line", G_TYPE_INT, line, "track", G_TYPE_UINT64, track, "type",
                      G_TYPE_STRING, text_of_type(type).c_str(), "direction", G_TYPE_INT,
                      static_cast<int>(direction), "forward", G_TYPE_UINT64, forward, "backward",
                      G_TYPE_UINT64, backward, nullptr)));
    }
  }

  TrackRule rule_;
  Tracker tracker_;
  Direction direction_;
  std::deque<Item> waiting_;
  std::deque<Item> released_;
  std::map<int, std::pair<guint64, guint64>> totals_;  ///< By line.
  std::optional<TrackReport> report_;
  std::optional<FailureWatch> failure_;
  bool has_warned_of_too_many_ = false;
  bool has_warned_of_lost_ = false;
};

}  // namespace

bool register_track(GstPlugin* plugin) { return register_filter<BoxTracker>(plugin); }

}  // namespace cudafilters

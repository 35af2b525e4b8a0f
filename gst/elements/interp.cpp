#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/interp/schedule.hpp"
#include "gst/base/errors.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/carry.hpp"
#include "gst/meta/results.hpp"

namespace cudafilters {
namespace {

constexpr int kMaxOutputRate = 10000;

struct InterpSettings {
  guint64 max_gap = GST_SECOND;
};

/// Leaves room to add times without overflow; it is still 146 years.
constexpr guint64 kLatestTime = G_MAXINT64 / 2;

std::optional<Nanoseconds> known(GstClockTime time) {
  return time < kLatestTime ? std::optional<Nanoseconds>(time) : std::nullopt;
}

FrameRate rate_of(const VideoFormat& format) { return {format.info().fps_n, format.info().fps_d}; }

class Interp final : public Filter, public Configured<InterpSettings> {
 public:
  using Filter::Filter;

  static constexpr ElementInfo kInfo{
      .name = "cudainterp",
      .type_name = "GstCudaFiltersInterp",
      .long_name = "CUDA frame interpolator",
      .classification = "Filter/Effect/Video",
      .description = "Converts the frame rate, making new frames along the motion",
      .interlacing = Interlacing::Refused,
      .drops_late_frames = false};

  static Properties<Settings> properties() {
    return {{&Settings::max_gap,
             {"max-gap", "Longest gap", "Frames further apart than this are not joined (ns)"},
             guint64{0},
             kLatestTime}};
  }

  void widen_caps(GstStructure* caps) const override {
    gst_structure_remove_fields(caps, "framerate", "max-framerate", nullptr);
  }

  void fixate_caps(const GstCaps* from, GstStructure* to) override {
    const FrameRate rate = rate_of(VideoFormat(from));
    gst_structure_fixate_field_nearest_fraction(to, "framerate", rate.frames, rate.seconds);
  }

  void configure() override {
    const FrameRate from = rate_of(input());
    const FrameRate to = rate_of(output());
    if (to.frames > std::int64_t{kMaxOutputRate} * to.seconds) {
      throw Error(Error::Kind::Settings, "The output rate is ", to.frames, "/", to.seconds,
                  ". Ask for at most ", kMaxOutputRate, " frames a second.");
    }
    GstClockTime wait = 0;
    if (to.frames > 0) {
      schedule_.set_rate(to);
      wait = (from.frames > 0 ? from : to).time_of(1);
    } else {
      flush();
    }
    set_latency(wait);
  }

  [[nodiscard]] bool passes_frames_on() const override { return true; }
  [[nodiscard]] guint held_frames() const override { return 1; }

  void accept(Frame frame) override {
    // What downstream refused of the last pair is not offered again.
    while (busy_ && schedule_.next()) continue;
    if (busy_) advance();

    if (rate_of(output()).frames == 0 || segment().rate < 0) {
      unchanged_ = pass_on(std::move(frame));
      return;
    }
    const GstBuffer* buffer = frame.buffer.get();
    const bool timed = segment().format == GST_FORMAT_TIME;
    schedule_.set_bounds(timed ? known(segment().start).value_or(0) : 0,
                         timed ? known(segment().stop) : std::nullopt);
    const bool discontinuous = GST_BUFFER_IS_DISCONT(buffer);
    if (!schedule_.arrive({known(GST_BUFFER_PTS(buffer)), duration_of(buffer), discontinuous},
                          static_cast<Nanoseconds>(settings().max_gap))) {
      GST_DEBUG_OBJECT(element(), "dropping a frame that is not later than the last");
      return;
    }
    arrived_ = std::move(frame);
    busy_ = true;
    // GstBaseTransform would flag the next output, which still belongs before the break.
    if (discontinuous) push_pending();
  }

  BufferPtr produce() override {
    if (!busy_) return std::move(unchanged_);
    const std::optional<Schedule::Output> due = schedule_.next();
    if (!due || !held_) {
      advance();
      return nullptr;
    }
    const bool between = due->phase > 0 && arrived_;
    BufferPtr result = between ? interpolate(*held_, *arrived_, due->phase)
                               : make_writable(pass_on(held_->share()));
    if (std::exchange(held_was_shown_, true)) {
      remove_unrepeatable_metas(result.get());
      GST_BUFFER_FLAG_UNSET(result.get(), GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
    }
    GST_BUFFER_PTS(result.get()) = due->time;
    GST_BUFFER_DTS(result.get()) = GST_CLOCK_TIME_NONE;
    GST_BUFFER_DURATION(result.get()) = due->duration;
    GST_BUFFER_OFFSET(result.get()) = outputs_;
    GST_BUFFER_OFFSET_END(result.get()) = ++outputs_;
    return result;
  }

  void drain() override {
    if (busy_) flush();
    schedule_.finish();
    busy_ = true;
  }

  void flush() override {
    schedule_.reset();
    held_.reset();
    arrived_.reset();
    busy_ = false;
  }

  void start() override { outputs_ = 0; }

 private:
  [[nodiscard]] std::optional<Nanoseconds> duration_of(const GstBuffer* buffer) const {
    const std::optional<Nanoseconds> stated = known(GST_BUFFER_DURATION(buffer));
    const FrameRate rate = rate_of(input());
    return stated.value_or(0) > 0 || rate.frames == 0 ? stated : rate.time_of(1);
  }

  BufferPtr interpolate(Frame& earlier, Frame& later, float phase) {
    BufferPtr result = new_output();
    Job job(engine(), element());
    const Picture from = job.read(earlier);
    const Picture to = job.read(later);
    if (!std::exchange(motion_known_, true)) job.backend().estimate_motion(from, to);
    job.backend().interpolate(from, to, phase, job.write(result.get(), output()));
    job.finish();
    carry_metadata(earlier.buffer.get(), result.get(),
                   {input().info(), output().info(), unmoved()});
    remove_results(result.get());
    GST_BUFFER_FLAG_UNSET(result.get(), GST_BUFFER_FLAG_GAP);
    return result;
  }

  void advance() {
    if (const auto gap = schedule_.advance()) {
      push_event(gst_event_new_gap(gap->time, gap->duration));
    }
    held_ = std::exchange(arrived_, std::nullopt);
    busy_ = motion_known_ = held_was_shown_ = false;
  }

  Schedule schedule_;
  std::optional<Frame> held_;
  std::optional<Frame> arrived_;
  BufferPtr unchanged_;  ///< A frame for which there is no rate to convert to.
  bool busy_ = false;    ///< Whether outputs from the held frame are due.
  bool motion_known_ = false;
  bool held_was_shown_ = false;
  guint64 outputs_ = 0;
};

}  // namespace

bool register_interp(GstPlugin* plugin) { return register_filter<Interp>(plugin); }

}  // namespace cudafilters

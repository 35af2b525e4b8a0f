#include "gst/elements/interp/interp.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/interp/rate_limiter.hpp"
#include "core/interp/schedule.hpp"
#include "core/util/error.hpp"
#include "gst/base/filter_type.hpp"
#include "gst/elements/interp/deadline.hpp"
#include "gst/elements/interp/frame_pair.hpp"
#include "gst/elements/interp/input_queue.hpp"
#include "gst/elements/interp/rate_chooser.hpp"
#include "gst/elements/interp/retimer.hpp"
#include "gst/elements/interp/settings.hpp"
#include "gst/elements/interp/time_rules.hpp"
#include "gst/meta/carry.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

FrameRate rate_of(const VideoFormat& format) { return {format.info().fps_n, format.info().fps_d}; }

/// Each input waits in the queue, arrives in the schedule, and is then held for its turn, which the
/// next arrival ends. The schedule says when outputs fall, and the queue what they are made from.
class Interp final : public Filter, public Configured<InterpSettings> {
 public:
  using Filter::Filter;

  static constexpr ElementInfo kInfo{
      .name = "cudainterp",
      .type_name = "GstCudaFiltersInterp",
      .long_name = "CUDA frame interpolator",
      .classification = "Filter/Effect/Video",
      .description = "Converts the frame rate or slows down, making new frames along the motion",
      .takes = any_format,
      .interlacing = Interlacing::Refused,
      .drops_late_frames = true};

  static Properties<Settings> properties() { return interp_properties(); }

  void widen_caps(GstStructure* caps) const override {
    gst_structure_remove_field(caps, "max-framerate");
  }

  [[nodiscard]] CapsPtr add_formats(GstPadDirection direction, CapsPtr caps) const override {
    return with_possible_rates(direction, caps.get(), settings());
  }

  void fixate_caps(const GstCaps* from, GstStructure* to) override {
    rate_chooser_.fixate(rate_of(VideoFormat(from)), to, settings());
  }

  bool needs_new_caps(GstBuffer* buffer) override {
    latest_ = settings();
    const bool has_new_limits = limits_ != static_cast<const RateLimits&>(latest_);
    if (has_new_limits) {
      limits_ = latest_;
      const CapsPtr caps(gst_pad_get_current_caps(transform()->sinkpad));
      if (caps) check_rate_limits(transform()->srcpad, caps.get(), limits_);
      renew_upstream_allocation();
    }
    if (latest_.awaited_frames() > awaited_) {
      awaited_ = latest_.awaited_frames();
      renew_upstream_allocation();
    }
    return rate_chooser_.look_at(GST_BUFFER_PTS(buffer)) || has_new_limits;
  }

  void configure() override {
    const FrameRate to = rate_of(output());
    if (to.frames > std::int64_t{kMaxOutputRate} * to.seconds) {
      throw Error(Error::Kind::Settings, "The output rate is ", to.frames, "/", to.seconds,
                  ". Ask for at most ", kMaxOutputRate, " frames a second.");
    }
    if (to.frames == 0 && held_ != nullptr) {
      schedule_.skip();
      busy_ = false;
      arrived_ = nullptr;
      hold(nullptr);
    }
    update_latency(settings());
  }

  [[nodiscard]] bool passes_frames_on() const override { return true; }
  [[nodiscard]] guint held_frames() const override {
    const Settings now = settings();
    return now.cadence == CadenceMode::Auto ? InputQueue::kMostFrames : now.awaited_frames();
  }

  EventPtr pass_downstream(EventPtr event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    const bool was_drained = std::exchange(draining_, false);
    if (was_drained && type != GST_EVENT_GAP) advance();
    if (type == GST_EVENT_CAPS) explain_conflict(event.get());
    if (type == GST_EVENT_FLUSH_STOP) deadline_.reset();
    if (type == GST_EVENT_STREAM_START) schedule_.begin_stream();
    if (retimer_.begins_segment(event.get())) {
      schedule_.begin_segment();
      limiter_.reset();
    }
    event = retimer_.pass_downstream(std::move(event), settings().rate);
    if (type != GST_EVENT_GAP) return event;
    if (fill_gap(event.get())) return nullptr;
    advance();
    return event;
  }

  EventPtr pass_upstream(EventPtr event) override {
    const bool is_qos = GST_EVENT_TYPE(event.get()) == GST_EVENT_QOS;
    // A decoder that hears of lateness drops the frames that the next outputs are made from.
    if (is_qos && deadline_.take_report(event.get()) &&
        gst_base_transform_is_qos_enabled(transform()) != FALSE) {
      return nullptr;
    }
    event = retimer_.pass_upstream(std::move(event), settings().rate);
    // GstBaseTransform would drop inputs.
    if (is_qos) gst_pad_push_event(transform()->sinkpad, event.release());
    return event;
  }

  bool answer_downstream(GstQuery* query) override {
    return Retimer::answer(query, transform()->sinkpad, settings().rate);
  }

  void start() override {
    retimer_.reset();
    deadline_.reset();
    rate_chooser_ = {};
    limits_ = settings();
    awaited_ = settings().awaited_frames();
    longest_interval_ = 0;
    change_settings(
        [](Settings& all) { all.in = all.out = all.drop = all.duplicate = all.interpolated = 0; });
  }

  void accept(Frame frame) override {
    // What downstream refused of the last pair is not offered again.
    while (busy_ && schedule_.next()) continue;
    if (busy_) advance();

    count(&Settings::in);
    const bool is_break = GST_BUFFER_IS_DISCONT(frame.buffer.get());
    const bool passes = only_passes(latest_) && !rate_chooser_.is_waiting();
    inputs_.push(std::move(frame), latest_, latest_.looks_ahead() && !passes && !is_break);
    if (!passes && latest_.cadence == CadenceMode::Auto) {
      inputs_.seek_repeats_in_last(engine(), element(), segment().rate < 0,
                                   max_input_gap(latest_, rate_of(input())));
    }
    // GstBaseTransform would flag the next output, which still belongs before the break.
    if (is_break && !passes) push_pending();
  }

  BufferPtr produce() override {
    while (true) {
      if (busy_) {
        if (BufferPtr result = next_output_of_turn()) return result;
        // A gap event may yet prolong the last turn.
        if (draining_ && arrived_ == nullptr && passing_ == nullptr) break;
        advance();
      }
      if (passing_ != nullptr) {
        if (BufferPtr result = pass(*std::exchange(passing_, nullptr))) return result;
      } else if (Input* next = rate_chooser_.is_waiting() ? nullptr : inputs_.take()) {
        admit(*next);
      } else if (draining_) {
        end_last_turn();
      } else {
        break;
      }
    }
    busy_ = false;
    return nullptr;
  }

  void drain() override {
    if (busy_) flush();
    rate_chooser_.interrupt();
    inputs_.end_run();
    draining_ = true;
  }

  void flush() override {
    schedule_.reset();
    limiter_.reset();
    rate_chooser_.interrupt();
    pairs_.clear();
    inputs_.clear();
    held_ = arrived_ = passing_ = nullptr;
    busy_ = draining_ = skipped_ = false;
  }

  void drop_leases() override {
    pairs_.clear();
    inputs_.drop_leases();
  }

 private:
  void count(guint64 Settings::* member, int frames = 1) {
    change_settings([&](Settings& all) { all.*member += frames; });
  }

  /// Whether frames go on with their own times, and none is made.
  [[nodiscard]] bool only_passes(const Settings& with) const {
    return with.drop_only || rate_of(output()).frames == 0;
  }

  [[nodiscard]] Schedule::Rules rules() const {
    return time_rules(now_, rate_of(input()), rate_of(output()), retimer_);
  }

  /// Negotiation is about to fail, and would not say why.
  void explain_conflict(GstEvent* event) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    run_guarded(element(), [&] { check_rate_limits(transform()->srcpad, caps, settings()); });
  }

  void update_latency(const Settings& with) {
    if (only_passes(with)) {
      set_latency(0);
      return;
    }
    const Nanoseconds nominal = nominal_duration(rate_of(input()), with.rate);
    const Nanoseconds frame =
        nominal > 0 ? nominal : std::max(rate_of(output()).time_of(1), longest_interval_);
    const int frames = with.awaited_frames();
    set_latency(std::min(frame, kLatestTime / frames) * frames);
  }

  void admit(Input& next) {
    now_ = next.settings;
    if (EventPtr update = retimer_.change_rate(now_.rate)) {
      transform()->segment = retimer_.segment();
      push_event(update.release());
    }
    // In reverse a new rate waits for the next segment.
    now_.rate = retimer_.rate();
    if (only_passes(now_)) {
      passing_ = &next;
      if (held_ != nullptr) end_last_turn();
      return;
    }

    const GstBuffer* buffer = next.frame.buffer.get();
    schedule_.set_rules(rules());
    if (!schedule_.arrive({known(retimer_.input_time(GST_BUFFER_PTS(buffer))),
                           known(retimer_.length(GST_BUFFER_DURATION(buffer))),
                           GST_BUFFER_IS_DISCONT(buffer)})) {
      GST_DEBUG_OBJECT(element(), "dropping a frame that is not later than the last");
      count(&Settings::drop);
      inputs_.discard(next);
      return;
    }
    arrived_ = &next;
    busy_ = true;
    longest_interval_ = std::max(longest_interval_, schedule_.interval());
    update_latency(now_);
    if (held_ == nullptr) return;
    inputs_.settle(*held_);
    if (now_.attach_plane && !next.flow && schedule_.joined()) {
      if (Input* before = inputs_.picture_before(next, *held_)) study(*before, next);
    }
    post_cut();
  }

  /// Null if the frame is one too many for the output's rate.
  BufferPtr pass(Input& next) {
    schedule_.skip();
    update_latency(now_);
    Frame frame = std::move(next.frame);
    inputs_.discard(next);

    const GstClockTime time = retimer_.input_time(GST_BUFFER_PTS(frame.buffer.get()));
    GstClockTime duration = retimer_.length(GST_BUFFER_DURATION(frame.buffer.get()));
    Schedule::Rules limits = rules();
    if (limits.rate.frames > 0) duration = limits.rate.time_of(1);
    if (limits.rate.frames == 0) limits.rate = {now_.max_rate, 1};
    if (limits.rate.frames != G_MAXINT && !limiter_.keeps(known(time), limits)) {
      count(&Settings::drop);
      return nullptr;
    }
    return stamp(make_writable(pass_on(std::move(frame))), time, duration);
  }

  void end_last_turn() {
    if (held_ != nullptr) {
      schedule_.set_rules(rules());
      inputs_.settle(*held_);
    }
    schedule_.finish();
    busy_ = true;
  }

  /// Whether frames take the place of the event, now or with the next input.
  bool fill_gap(GstEvent* event) {
    GstClockTime time = 0;
    GstClockTime duration = 0;
    gst_event_parse_gap(event, &time, &duration);
    const std::optional<Nanoseconds> start = known(time);
    now_ = settings();
    if (!now_.fill_gaps || !start) return false;
    if (only_passes(now_)) {
      schedule_.skip();
      return false;
    }
    schedule_.set_rules(rules());
    if (!schedule_.fill({*start, known(duration).value_or(0)})) return false;
    draining_ = busy_ = true;
    if (run_guarded(element(), [&] { push_pending(); }) != GST_FLOW_OK) {
      // The rest of the gap is not offered again, and nor is the stream before it.
      flush();
      schedule_.skip();
    }
    draining_ = false;
    return true;
  }

  FramePair& study(Input& earlier, Input& later) {
    const auto [entry, is_new] =
        pairs_.try_emplace({earlier.number, later.number}, engine(), element(), earlier, later,
                           interval_of(earlier, later), now_);
    FramePair& pair = entry->second;
    if (!is_new) return pair;
    if (earlier.cut) earlier.arrival = {};
    const double change = now_.scene_threshold < 1 ? pair.measure_scene_change() : 0;
    later.cut = change > now_.scene_threshold ? std::optional(change) : std::nullopt;
    post_cut();
    if (now_.attach_plane) later.flow = pair.export_flow();
    return pair;
  }

  void look_ahead(FramePair& pair, Input& later) {
    Input* next =
        inputs_.picture_after(later, segment().rate < 0, max_input_gap(now_, rate_of(input())));
    if (next == nullptr) return;
    FramePair& following = study(later, *next);
    if (!next->cut) pair.look_ahead(following);
  }

  /// A frame's time is known only once it has arrived, which may be after its pair was studied.
  void post_cut() {
    const std::optional<Schedule::Span> span = schedule_.joined();
    if (!span || arrived_ == nullptr || !arrived_->cut) return;
    if (std::exchange(arrived_->cut_was_posted, true)) return;
    post_result(span->time, span->duration,
                StructurePtr(gst_structure_new(kInfo.name, "scene-cut", G_TYPE_BOOLEAN, TRUE,
                                               "score", G_TYPE_DOUBLE, *arrived_->cut, nullptr)));
  }

  BufferPtr next_output_of_turn() {
    while (const std::optional<Schedule::Output> due = schedule_.next()) {
      if (BufferPtr result = make(*due)) return result;
    }
    return nullptr;
  }

  /// Null if it would come too late.
  BufferPtr make(const Schedule::Output& due) {
    Sources sources = inputs_.sources_of(due, *held_, schedule_.joined() ? arrived_ : nullptr);
    if (now_.mode == InterpMode::Repeat) sources.later = nullptr;
    const auto [earlier, later, phase] = sources;
    earlier->needed = true;
    if (later != nullptr) later->needed = true;
    if (const Settings counts = settings();
        deadline_.rules_out(transform(), due, counts.out, counts.drop)) {
      count(&Settings::drop);
      skipped_ = true;
      return nullptr;
    }

    FramePair* pair = later != nullptr ? &study(*earlier, *later) : nullptr;
    Input* current = held_;
    Input* origin = earlier;
    BufferPtr result;
    if (pair != nullptr && !later->cut) {
      if (now_.looks_ahead()) look_ahead(*pair, *later);
      result = new_output();
      pair->draw(phase, result.get(), output());
      if (later->flow) attach_flow(result.get(), *later->flow);
      count(&Settings::interpolated);
    } else {
      if (later != nullptr && due.next_is_due) current = arrived_;
      if (later != nullptr && current->number >= later->number) origin = later;
      result = make_writable(pass_on(origin->frame.share()));
      if (origin->flow) attach_flow(result.get(), *origin->flow);
      if (std::exchange(origin->shown, true)) count(&Settings::duplicate);
    }
    // A cadence moves the pictures, but what belongs to a time stays there.
    if (current != origin) replace_timed_metas(current->frame.buffer.get(), result.get());
    if (std::exchange(current->metas_went_on, true)) {
      remove_unrepeatable_metas(result.get());
      GST_BUFFER_FLAG_UNSET(result.get(), GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
    }
    if (std::exchange(skipped_, false)) GST_BUFFER_FLAG_SET(result.get(), GST_BUFFER_FLAG_DISCONT);
    return stamp(std::move(result), due.time, due.duration);
  }

  BufferPtr stamp(BufferPtr result, GstClockTime time, GstClockTime duration) {
    GST_BUFFER_PTS(result.get()) = time;
    GST_BUFFER_DTS(result.get()) = GST_CLOCK_TIME_NONE;
    GST_BUFFER_DURATION(result.get()) = duration;
    change_settings([&](Settings& all) {
      GST_BUFFER_OFFSET(result.get()) = all.out;
      GST_BUFFER_OFFSET_END(result.get()) = ++all.out;
    });
    return result;
  }

  void advance() {
    if (const auto gap = schedule_.advance()) {
      if (now_.fill_gaps) {
        post_warning(element(), GST_RESOURCE_ERROR_FAILED,
                     concat("A gap of ", gap->duration / GST_SECOND, " s is too long to fill."));
      }
      push_event(gst_event_new_gap(gap->time, gap->duration));
    }
    hold(std::exchange(arrived_, nullptr));
    busy_ = false;
  }

  void hold(Input* next) {
    held_ = next;
    const std::int64_t first_needed = inputs_.first_needed(held_ != nullptr ? held_ : passing_);
    pairs_.erase(pairs_.begin(), pairs_.lower_bound({first_needed, 0}));
    count(&Settings::drop, inputs_.discard_before(first_needed));
  }

  Settings latest_;    ///< As they were when the last input came.
  Settings now_;       ///< As they were when the last one that has left the queue came.
  RateLimits limits_;  ///< Those that the caps were fixed for.
  int awaited_ = 1;    ///< The frames that upstream's pool was last asked to cover.
  RateChooser rate_chooser_;
  Retimer retimer_;
  Deadline deadline_;
  Schedule schedule_;
  RateLimiter limiter_;
  InputQueue inputs_;
  Input* held_ = nullptr;
  Input* arrived_ = nullptr;
  Input* passing_ = nullptr;  ///< Goes on as it is, after the held frame's last outputs.
  std::map<Pair<std::int64_t>, FramePair> pairs_;  ///< By the numbers of their frames.
  Nanoseconds longest_interval_ = 0;
  bool busy_ = false;      ///< Whether outputs from the held frame are due.
  bool draining_ = false;  ///< Whether an event waits for all outputs.
  bool skipped_ = false;   ///< Whether the last output was left out.
};

}  // namespace

bool register_interp(GstPlugin* plugin) { return register_filter<Interp>(plugin); }

}  // namespace cudafilters

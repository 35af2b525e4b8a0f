#include "core/interp/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cudafilters {
namespace {

constexpr Nanoseconds kSecond = 1'000'000'000;

}  // namespace

Nanoseconds FrameRate::time_of(std::int64_t index) const {
  const std::int64_t ticks = index * seconds;
  return ticks / frames * kSecond + ticks % frames * kSecond / frames;
}

void Schedule::set_rules(const Rules& rules) {
  if (latest_ && rules.rate != rules_.rate) origin_ = output_time(std::exchange(index_, 0));
  if (rules.reverse != rules_.reverse) reset();
  rules_ = rules;
}

// MP4 stores a gap as the duration of the frame before it.
Nanoseconds Schedule::duration_of(const Input& input) const {
  const Nanoseconds stated = input.duration.value_or(0);
  const bool spans_gap = stated > std::max(rules_.max_gap, rules_.nominal) + rules_.rounding;
  if (rules_.nominal > 0) return stated <= 0 || spans_gap ? rules_.nominal : stated;
  return spans_gap ? rules_.max_gap : stated;
}

Schedule::Span Schedule::span_of(const Input& input) const {
  Nanoseconds stated = duration_of(input);
  Nanoseconds time = rules_.reverse ? std::max<Nanoseconds>(stated, 1) - rules_.stop : rules_.start;
  if (latest_ && !in_new_segment_) time = time_after(*latest_, stated);
  if (input.time) time = std::min(turned(*input.time) + delay_, kLatestTime);

  // After an accurate seek the first frame is clipped. Its own time keeps outputs on the inputs.
  const Nanoseconds clipped = rules_.nominal - stated;
  if (!held_ && !rules_.reverse && time == rules_.start && clipped > rules_.rounding &&
      clipped <= time) {
    time -= clipped;
    stated += clipped;
  }
  return {time, stated};
}

Nanoseconds Schedule::time_after(Span last, Nanoseconds next_duration) const {
  return std::min(last.time + (rules_.reverse && next_duration > 0 ? next_duration : last.duration),
                  kLatestTime);
}

// An input within half an interval of its cadence takes its place in that. One that is earlier
// still waits, for less than an interval, until the held one has been shown. So jitter that stays
// within half an interval either way loses no frame, even if the first had the most.
Nanoseconds Schedule::turn_of(Nanoseconds time) const {
  const Nanoseconds output_interval = rules_.rate.time_of(1);
  const Nanoseconds cadence = rules_.nominal > 0 ? rules_.nominal : output_interval;
  if (2 * std::abs(time - held_turn_ - cadence) < cadence) return held_turn_ + cadence;
  const Nanoseconds earliest = held_turn_ + output_interval;
  // Without a declared rate, the inputs since the last break tell whether all can be shown.
  const bool has_room = rules_.nominal > 0 ? output_interval <= rules_.nominal
                                           : (time - run_start_) / output_interval >= run_joins_;
  const bool waits = has_room && earliest - time < cadence;
  return waits ? std::max(time, earliest) : time;
}

void Schedule::begin_stream() {
  in_new_segment_ = true;
  delay_ = 0;
}

void Schedule::begin_segment() {
  begin_stream();
  at_start_ = true;
}

Schedule::Fill Schedule::fill_before(Nanoseconds time) const {
  if (rules_.longest_fill == 0) return Fill::None;
  // A new stream may go on with the times of the last, or start its segment again.
  if (at_start_ || (in_new_segment_ && latest_ && time <= latest_->time)) {
    const Nanoseconds start = rules_.reverse ? -rules_.stop : rules_.start;
    return time - start <= rules_.longest_fill ? Fill::FromStart : Fill::None;
  }
  return latest_ && time - covered_ <= rules_.longest_fill ? Fill::FromLast : Fill::None;
}

bool Schedule::arrive(const Input& input) {
  auto [time, stated] = span_of(input);

  Nanoseconds interval = held_ ? time - held_->time : 0;
  const bool near = held_ && std::abs(interval) <= rules_.max_gap + rules_.rounding;
  // In reverse, decoders flag every group of pictures although nothing is missing.
  const bool abuts = rules_.reverse && std::abs(interval - stated) <= rules_.rounding;
  joined_ = near && !finished_ && (!input.discontinuous || abuts);
  if (joined_ && interval <= 0) return joined_ = false;

  // Dropping frames until the stream has caught up could take hours.
  if (!in_new_segment_ && latest_ && time <= latest_->time) {
    const Nanoseconds next = time_after(*latest_, stated);
    if (next <= latest_->time) return false;
    delay_ += next - time;
    time = next;
    interval = time - latest_->time;
  }

  fill_ = joined_ ? Fill::None : fill_before(time);
  in_new_segment_ = at_start_ = finished_ = false;

  // An unknown duration is taken to repeat the last interval, until the next frame tells.
  const Nanoseconds guess = joined_ ? interval : std::max<Nanoseconds>(rules_.rate.time_of(1), 1);
  arrived_ = Span{time, stated > 0 ? stated : guess};
  if (std::exchange(duration_is_guess_, stated <= 0) && held_ && near && interval > 0) {
    held_->duration = interval;
  }
  end_turn_by(time);
  return true;
}

void Schedule::end_turn_by(Nanoseconds time) {
  // Either way a gap shows the frame before it, which in reverse is the one that has arrived.
  const bool bridged = held_ && fill_ == Fill::FromLast && !rules_.reverse;
  arrived_turn_ = joined_ || bridged ? turn_of(time) : time;
  run_joins_ = joined_ ? run_joins_ + 1 : 0;
  if (!joined_) run_start_ = time;
  if (joined_) {
    until_ = rules_.repeats ? arrived_turn_ : time;
  } else if (bridged) {
    until_ = arrived_turn_;
  } else if (held_) {
    until_ = end_of(*held_);
    if (time > held_->time) until_ = std::min(until_, time);
  }
}

Nanoseconds Schedule::end_of(Span held) const {
  return (rules_.repeats ? held_turn_ : held.time) + (rules_.reverse ? 0 : held.duration);
}

void Schedule::finish() {
  arrived_.reset();
  joined_ = false;
  finished_ = true;
  if (held_) until_ = end_of(*held_);
}

bool Schedule::fill(Span gap) {
  const Nanoseconds end =
      rules_.reverse ? -gap.time : std::min(gap.time + gap.duration, kLatestTime);
  if (fill_before(end) == Fill::None) return false;
  if (!rules_.reverse) until_ = std::max(until_, end);
  return true;
}

std::optional<Schedule::Span> Schedule::joined() const {
  if (!joined_ || !arrived_) return std::nullopt;
  return Span{turned(arrived_->time), arrived_->duration};
}

Nanoseconds Schedule::interval() const {
  return joined_ && held_ && arrived_ ? arrived_->time - held_->time : 0;
}

std::optional<Schedule::Output> Schedule::next() {
  if (!held_) return std::nullopt;
  const Nanoseconds span = until_ - held_->time;
  const Nanoseconds tolerance = std::min(rules_.rounding, (span > 0 ? span : held_->duration) / 4);
  // Outputs that end before the start are not made.
  while (!rules_.reverse && output_time(index_) < std::min(until_ - tolerance, rules_.start) &&
         output_time(index_ + 1) <= rules_.start + tolerance) {
    ++index_;
  }
  const Nanoseconds elapsed = output_time(index_) - held_->time;
  const auto length = static_cast<double>(joined_ ? interval() : held_->duration);
  const bool next_is_due = joined_ && output_time(index_) >= arrived_turn_ - tolerance;
  const std::optional<Span> due =
      rules_.reverse ? next_in_reverse(tolerance) : next_forward(tolerance, held_->time);
  if (!due) return std::nullopt;

  const bool between = joined_ && !rules_.repeats && elapsed > tolerance;
  return Output{*due, between ? static_cast<float>(elapsed) / static_cast<float>(span) : 0,
                next_is_due, std::clamp(static_cast<double>(elapsed) / length, 0.0, 1.0),
                static_cast<double>(tolerance) / length};
}

std::optional<Schedule::Span> Schedule::next_forward(Nanoseconds tolerance, Nanoseconds held_time) {
  const Nanoseconds time = output_time(index_);
  if (time >= until_ - tolerance || time >= rules_.stop) return std::nullopt;

  Nanoseconds end = output_time(++index_);
  const bool meets_next = arrived_ && arrived_->time > held_time && end >= arrived_->time;
  const bool is_last = !joined_ && !meets_next && rules_.longest_fill == 0;
  if (is_last && end > until_ + tolerance) end = until_;
  covered_ = std::min(end, rules_.stop);
  const Nanoseconds begin = covered_ > rules_.start ? std::max(time, rules_.start) : time;
  return Span{begin, covered_ - begin};
}

std::optional<Schedule::Span> Schedule::next_in_reverse(Nanoseconds tolerance) {
  const Nanoseconds time = output_time(index_);
  if (time >= until_ + (joined_ ? -tolerance : tolerance) || covered_ >= 0) return std::nullopt;

  ++index_;
  const Nanoseconds end = std::min<Nanoseconds>(time, 0);
  return Span{-end, end - std::exchange(covered_, end)};
}

std::optional<Schedule::Span> Schedule::advance() {
  std::optional<Span> gap;
  if (arrived_ && !joined_ && fill_ != Fill::FromLast) {
    const bool goes_on = fill_ == Fill::None && latest_ && arrived_->time > latest_->time;
    const Nanoseconds begin =
        rules_.reverse ? begin_in_reverse(*arrived_, goes_on) : begin_forward(*arrived_, goes_on);
    if (held_ && begin > std::max(covered_, until_) + rules_.rounding) {
      gap = Span{rules_.reverse ? -begin : covered_, begin - covered_};
    }
    covered_ = begin;
  }
  if (arrived_) latest_ = arrived_;
  held_ = std::exchange(arrived_, std::nullopt);
  held_turn_ = arrived_turn_;
  return gap;
}

// At a lower rate the last output may reach past the break, and the next must not overlap it.
Nanoseconds Schedule::begin_forward(Span first, bool goes_on) {
  index_ = 0;
  if (fill_ == Fill::FromStart) return origin_ = std::min(first.time, rules_.start);
  return origin_ = goes_on ? std::max(first.time, covered_) : first.time;
}

// What is the last frame going forward is repeated as it is there.
Nanoseconds Schedule::begin_in_reverse(Span first, bool goes_on) {
  origin_ = goes_on ? std::max(first.time, output_time(index_)) : first.time;
  Nanoseconds begin = std::max(first.time - first.duration, std::min(-rules_.stop, first.time));
  if (fill_ == Fill::FromStart) begin = std::min(-rules_.stop, first.time);
  if (goes_on) begin = std::max(begin, covered_);
  const Nanoseconds lead = std::max<Nanoseconds>(origin_ - begin - rules_.rounding, 0);
  index_ = -static_cast<std::int64_t>(static_cast<double>(lead) * rules_.rate.frames /
                                      (static_cast<double>(kSecond) * rules_.rate.seconds));
  return begin;
}

void Schedule::reset() {
  held_.reset();
  arrived_.reset();
  latest_.reset();
  begin_segment();
}

void Schedule::skip() {
  reset();
  at_start_ = false;
}

Nanoseconds Schedule::output_time(std::int64_t index) const {
  return origin_ + rules_.rate.time_of(index);
}

}  // namespace cudafilters

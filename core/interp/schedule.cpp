#include "core/interp/schedule.hpp"

#include <algorithm>
#include <utility>

namespace cudafilters {
namespace {

constexpr Nanoseconds kSecond = 1'000'000'000;

/// Containers round timestamps to this, so times that close are the same time.
constexpr Nanoseconds kRounding = 1'000'000;

}  // namespace

Nanoseconds FrameRate::time_of(std::int64_t index) const {
  const std::int64_t ticks = index * seconds;
  return ticks / frames * kSecond + ticks % frames * kSecond / frames;
}

void Schedule::set_rate(FrameRate rate) {
  if (rate == rate_) return;
  if (held_) origin_ = output_time(std::exchange(index_, 0));
  rate_ = rate;
}

void Schedule::set_bounds(Nanoseconds start, std::optional<Nanoseconds> stop) {
  start_ = start;
  stop_ = stop;
}

bool Schedule::arrive(const Input& input, Nanoseconds max_gap) {
  const Nanoseconds time = input.time.value_or(held_ ? held_->time + held_->duration : start_);
  const Nanoseconds interval = held_ ? time - held_->time : 0;
  if (held_ && interval <= 0 && !input.discontinuous) return false;

  // An unknown duration is taken to repeat the last interval.
  joined_ = held_ && !input.discontinuous && interval <= max_gap;
  const Nanoseconds guess = joined_ ? interval : std::max<Nanoseconds>(rate_.time_of(1), 1);
  arrived_ = Span{time, input.duration.value_or(0) > 0 ? input.duration.value_or(0) : guess};
  if (joined_) {
    until_ = time;
  } else if (held_) {
    until_ = held_->time + (interval > 0 ? std::min(held_->duration, interval) : held_->duration);
  }
  return true;
}

void Schedule::finish() {
  arrived_.reset();
  joined_ = false;
  if (held_) until_ = held_->time + held_->duration;
}

std::optional<Schedule::Output> Schedule::next() {
  if (!held_) return std::nullopt;
  const Nanoseconds span = until_ - held_->time;
  const Nanoseconds tolerance = std::min(kRounding, span / 4);
  const Nanoseconds time = output_time(index_);
  if (time >= until_ - tolerance || (stop_ && time >= *stop_)) return std::nullopt;

  Nanoseconds end = output_time(++index_);
  const bool meets_next = arrived_ && arrived_->time > held_->time && end >= arrived_->time;
  if (!joined_ && !meets_next && end > until_ + tolerance) end = until_;
  covered_ = end = std::min(end, stop_.value_or(end));
  const Nanoseconds elapsed = time - held_->time;
  const bool between = joined_ && elapsed > tolerance;
  return Output{time, end - time,
                between ? static_cast<float>(elapsed) / static_cast<float>(span) : 0};
}

std::optional<Schedule::Gap> Schedule::advance() {
  std::optional<Gap> gap;
  if (arrived_ && !joined_) {
    // At a lower rate the last output may reach past the break, and the next must not overlap it.
    const bool goes_on = latest_ && arrived_->time > *latest_;
    origin_ = goes_on ? std::max(arrived_->time, covered_) : arrived_->time;
    index_ = 0;
    if (held_ && origin_ > std::max(covered_, until_) + kRounding) {
      gap = Gap{covered_, origin_ - covered_};
    }
    covered_ = origin_;
  }
  if (arrived_) latest_ = arrived_->time;
  held_ = std::exchange(arrived_, std::nullopt);
  return gap;
}

void Schedule::reset() {
  held_.reset();
  arrived_.reset();
  latest_.reset();
}

Nanoseconds Schedule::output_time(std::int64_t index) const {
  return origin_ + rate_.time_of(index);
}

}  // namespace cudafilters

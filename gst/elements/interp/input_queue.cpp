#include "gst/elements/interp/input_queue.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "core/cadence/operator.hpp"
#include "gst/elements/interp/retimer.hpp"
#include "gst/meta/carry.hpp"

namespace cudafilters {
namespace {

/// In the order of playing. Empty if either has no time.
std::optional<Nanoseconds> interval_between(const Frame& earlier, const Frame& later,
                                            bool reverse) {
  const std::optional<Nanoseconds> from = known(GST_BUFFER_PTS(earlier.buffer.get()));
  const std::optional<Nanoseconds> to = known(GST_BUFFER_PTS(later.buffer.get()));
  if (!from || !to) return std::nullopt;
  return reverse ? *from - *to : *to - *from;
}

/// Whether `interval` is nearer to one frame than to none or two.
bool is_in_step(Nanoseconds interval, const VideoFormat& format, std::optional<Nanoseconds> last) {
  const FrameRate rate{format.info().fps_n, format.info().fps_d};
  const Nanoseconds usual = rate.frames > 0 ? rate.time_of(1) : last.value_or(interval);
  return std::abs(interval - usual) < usual / 2;
}

Difference compare(Engine& engine, GstElement* element, Frame& earlier, Frame& later) {
  Job job(engine, element);
  const Future<Difference> difference =
      job.get<CadenceOperator>().compare(job.read(earlier), job.read(later));
  job.finish();
  return difference.get();
}

/// Gives `picture` the boxes that only `repeat` has, and its losses.
void add_boxes(Frame& picture, const Frame& repeat) {
  const Findings own(picture.buffer.get());
  std::set<BoxIdentity> present;
  for (const Detection& found : own.boxes()) present.insert(found.identity());
  Findings more(repeat.buffer.get());
  more.change_boxes([&](const Detection& found) {
    return present.contains(found.identity()) ? std::nullopt : std::optional(found);
  });
  if (more.boxes().empty() && more.lost_types().empty()) return;
  picture.buffer = stand_in_for(picture.buffer.get(), Findings::between(own, more));
}

}  // namespace

double interval_of(const Input& earlier, const Input& later) {
  if (!later.cadence || later.cadence != earlier.cadence) {
    return static_cast<double>(
        std::abs(interval_between(earlier.frame, later.frame, false).value_or(1)));
  }
  const auto position = [&](const Input& input) {
    const auto& pictures = later.cadence->pictures();
    const auto own = std::ranges::find(pictures, input.number, &Cadence::Picture::frame);
    return own != pictures.end() ? own->position : static_cast<double>(input.number);
  };
  return position(later) - position(earlier);
}

void InputQueue::push(Frame frame, const InterpSettings& settings, bool awaits_next) {
  frames_.try_emplace(pushed_, std::move(frame), settings, pushed_).first->second.awaits_next =
      awaits_next;
  ++pushed_;
}

void InputQueue::seek_repeats_in_last(Engine& engine, GstElement* element, bool reverse,
                                      Nanoseconds max_gap) {
  Input& input = frames_.at(pushed_ - 1);
  Input* before = input.number > run_start_ ? find(input.number - 1) : nullptr;
  // In reverse, decoders flag every group of pictures although nothing is missing.
  if (before != nullptr && before->cadence &&
      (reverse || !GST_BUFFER_IS_DISCONT(input.frame.buffer.get()))) {
    const std::optional<Nanoseconds> interval =
        interval_between(before->frame, input.frame, reverse);
    if (!interval ||
        (*interval <= max_gap && is_in_step(*interval, input.frame.format, before->interval))) {
      before->cadence->add(compare(engine, element, before->frame, input.frame));
      input.cadence = before->cadence;
      input.interval = interval;
      return;
    }
  }
  input.cadence = std::make_shared<Cadence>(input.number);
  run_start_ = input.number;
}

// A frame is taken to end the turn of the one before, so the lookahead counts from that. The first
// of a run ends the turn of another run's last, which is decided.
Input* InputQueue::take() {
  Input* next = find(taken_);
  if (next == nullptr) return nullptr;
  if (next->awaits_next && taken_ + 1 == pushed_ && taken_ >= run_start_) return nullptr;
  const bool run_goes_on = next->cadence && next->cadence->last_frame() == pushed_ - 1;
  if (run_goes_on && taken_ > run_start_ && pushed_ - taken_ < Cadence::kLookahead) return nullptr;
  ++taken_;
  return next;
}

void InputQueue::settle(const Input& held) {
  if (!held.cadence) return;
  held.cadence->settle(held.number);
  for (const Cadence::Picture& picture : held.cadence->pictures()) add_boxes_of_repeats(picture);
}

Sources InputQueue::sources_of(const Schedule::Output& due, Input& held, Input* arrived) {
  const Sources as_they_came{&held, due.phase > 0 ? arrived : nullptr, due.phase};
  if (!held.cadence || (as_they_came.later != nullptr && arrived->cadence != held.cadence)) {
    return as_they_came;
  }
  const auto start = static_cast<double>(held.number);
  const auto is_unmoved = [](const Cadence::Picture& picture) {
    return picture.hold == 1 && picture.position == static_cast<double>(picture.frame);
  };
  if (std::ranges::all_of(held.cadence->pictures(), is_unmoved)) return as_they_came;

  const Cadence::Moment moment = held.cadence->at(start + due.progress, due.precision);
  Input* earlier = find(moment.earlier.frame);
  Input* later = find(moment.later.frame);
  if (earlier == nullptr || later == nullptr) return as_they_came;
  return moment.phase > 0 ? Sources{earlier, later, moment.phase} : Sources{earlier};
}

Input* InputQueue::picture_before(const Input& arrived, Input& held) {
  if (!held.cadence || arrived.cadence != held.cadence) return &held;
  const auto& pictures = held.cadence->pictures();
  const auto own = std::ranges::find(pictures, arrived.number, &Cadence::Picture::frame);
  return own != pictures.end() && own != pictures.begin() ? find(std::prev(own)->frame) : nullptr;
}

Input* InputQueue::picture_after(const Input& input, bool reverse, Nanoseconds max_gap) {
  if (input.cadence) {
    const auto& pictures = input.cadence->pictures();
    const auto next =
        std::ranges::upper_bound(pictures, input.number, {}, &Cadence::Picture::frame);
    return next != pictures.end() ? find(next->frame) : nullptr;
  }
  Input* next = find(input.number + 1);
  if (next == nullptr || GST_BUFFER_IS_DISCONT(next->frame.buffer.get())) return nullptr;
  const Nanoseconds interval = interval_between(input.frame, next->frame, reverse).value_or(1);
  return interval > 0 && interval <= max_gap ? next : nullptr;
}

void InputQueue::drop_leases() {
  for (auto& [number, input] : frames_) input.drop_leases();
}

void InputQueue::clear() {
  end_run();
  frames_.clear();
  taken_ = pushed_;
}

Input* InputQueue::find(std::int64_t number) {
  const auto found = frames_.find(number);
  return found != frames_.end() ? &found->second : nullptr;
}

// A detector may find on a repeat what it missed on the first frame, whose pixels stand for both.
void InputQueue::add_boxes_of_repeats(const Cadence::Picture& picture) {
  Input* first = find(picture.frame);
  if (first == nullptr || std::exchange(first->has_boxes_of_repeats, true)) return;
  for (int i = 1; i < picture.hold; ++i) {
    if (const Input* repeat = find(picture.frame + i)) add_boxes(first->frame, repeat->frame);
  }
}

std::int64_t InputQueue::first_needed(const Input* held) const {
  if (held == nullptr) return taken_;
  if (!held->cadence || held->cadence->pictures().empty()) return held->number;
  return std::min(held->number,
                  held->cadence->at(static_cast<double>(held->number), 0).earlier.frame);
}

int InputQueue::discard_before(std::int64_t number) {
  const auto end = frames_.lower_bound(number);
  const auto unneeded =
      std::count_if(frames_.begin(), end, [](const auto& entry) { return !entry.second.needed; });
  frames_.erase(frames_.begin(), end);
  return static_cast<int>(unneeded);
}

}  // namespace cudafilters

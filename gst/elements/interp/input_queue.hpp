#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "core/cadence/cadence.hpp"
#include "core/interp/schedule.hpp"
#include "gst/elements/interp/frame_pair.hpp"
#include "gst/elements/interp/settings.hpp"

namespace cudafilters {

/// An input frame, and what has become of it.
struct Input : PairedFrame {
  Input(Frame input, const InterpSettings& now, std::int64_t count)
      : PairedFrame{std::move(input)}, settings(now), number(count) {}

  InterpSettings settings;  ///< As they were when it came.
  std::int64_t number;
  std::shared_ptr<Cadence> cadence;     ///< That of its run, if repeats are sought.
  std::optional<Nanoseconds> interval;  ///< From the frame before it in that run.

  std::optional<FlowPlanes> flow;  ///< Of the pair that ends here.
  std::optional<double> cut;       ///< The score, if it starts a scene.
  bool awaits_next = false;
  bool cut_was_posted = false;
  bool has_boxes_of_repeats = false;
  bool needed = false;
  bool shown = false;  ///< As itself.
  bool metas_went_on = false;
};

/// The time that passes between two pictures: within a cadence in frames, or else in nanoseconds.
double interval_of(const Input& earlier, const Input& later);

/// The frames that an output is made from.
struct Sources {
  Input* earlier;
  Input* later = nullptr;  ///< Null if the output is `earlier` itself.
  float phase = 0;
};

/// The inputs from when they come until no output can need them. They wait here while their cadence
/// is found. References to a frame last until it is discarded.
class InputQueue {
 public:
  /// The most that are held at a time while repeats are sought.
  static constexpr int kMostFrames = Cadence::kLookahead + Cadence::kLongestHold;

  /// The frame waits for one more if it `awaits_next`, and longer if `seek_repeats_in_last`
  /// follows.
  void push(Frame frame, const InterpSettings& settings, bool awaits_next);

  /// Makes the last frame part of a run: that of the one before if it follows that in step, or else
  /// a new one.
  void seek_repeats_in_last(Engine& engine, GstElement* element, bool reverse, Nanoseconds max_gap);

  /// No frame continues those so far, so they need not wait.
  void end_run() { run_start_ = pushed_; }

  /// The next frame that has waited enough, or null.
  Input* take();

  /// Decides the pictures round `held`. Call it before its outputs, once the next frame is taken.
  void settle(const Input& held);

  /// The first frame that outputs from the turn of `held` on can need, or else the next to take.
  [[nodiscard]] std::int64_t first_needed(const Input* held) const;

  /// Returns how many of them no output has needed.
  int discard_before(std::int64_t number);
  void discard(const Input& input) { frames_.erase(input.number); }

  /// For an output in the turn of `held`. `arrived` is the next frame, if there is one.
  Sources sources_of(const Schedule::Output& due, Input& held, Input* arrived);

  /// The picture before that of `arrived`. Null if that frame is a repeat.
  Input* picture_before(const Input& arrived, Input& held);

  /// The picture that continues that of `input`, if it has come.
  Input* picture_after(const Input& input, bool reverse, Nanoseconds max_gap);

  void drop_leases();
  void clear();

 private:
  /// Null if the frame has been discarded, as one out of order is.
  Input* find(std::int64_t number);
  void add_boxes_of_repeats(const Cadence::Picture& picture);

  std::map<std::int64_t, Input> frames_;
  std::int64_t pushed_ = 0;
  std::int64_t taken_ = 0;
  std::int64_t run_start_ = 0;  ///< No frame before this one is continued.
};

}  // namespace cudafilters

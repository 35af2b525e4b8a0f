#pragma once

#include <cstdint>
#include <optional>

namespace cudafilters {

using Nanoseconds = std::int64_t;

/// Leaves room to add a few times without overflow; it is still 73 years.
inline constexpr Nanoseconds kLatestTime = INT64_MAX / 4;

struct FrameRate {
  int frames = 0;
  int seconds = 1;

  /// When frame `index` starts, rounded towards zero. Exact, so long streams do not drift.
  [[nodiscard]] Nanoseconds time_of(std::int64_t index) const;
  bool operator==(const FrameRate&) const = default;
};

/// Decides which output frames lie between one input frame, the held one, and the next.
///
/// For each input call `arrive`, then `next` until it is empty, then `advance`. To end a stream
/// call `finish` in place of `arrive`.
class Schedule {
 public:
  struct Rules {
    FrameRate rate;                ///< A change takes effect from the next output's time.
    Nanoseconds nominal = 0;       ///< An input's duration by its frame rate, if it has one.
    Nanoseconds max_gap = 0;       ///< Inputs further apart are not joined.
    Nanoseconds longest_fill = 0;  ///< Outputs go on through a gap of up to this; 0: through none.
    Nanoseconds rounding = 0;      ///< Times this close are the same time.
    Nanoseconds start = 0;         ///< Also the time of a first input without one.
    Nanoseconds stop = kLatestTime;  ///< No output reaches past it.
    bool reverse = false;            ///< Times fall. It changes only while nothing is held.
    bool repeats = false;            ///< Outputs are inputs, so each input has to get its turn.
  };

  struct Input {
    std::optional<Nanoseconds> time;
    std::optional<Nanoseconds> duration;
    bool discontinuous = false;
  };

  struct Span {
    Nanoseconds time;
    Nanoseconds duration;
  };

  struct Output : Span {
    float phase;       ///< 0 is the held frame itself; otherwise the way to the next one.
    bool next_is_due;  ///< Whether it would be the next one's turn, but for that one's jitter.
    double progress;   ///< Through the held frame's interval, from 0 to 1, whatever `phase` is.
    double precision;  ///< The share of that interval that rounding may amount to.
  };

  void set_rules(const Rules& rules);

  /// The times so far say nothing about those to come.
  void begin_stream();

  /// The same, and filling begins anew at the start.
  void begin_segment();

  /// False for an input that is a little behind the held one: it is to be dropped. One that breaks
  /// back further is delayed so as to follow the last, and so is the rest of its segment.
  bool arrive(const Input& input);
  void finish();

  /// After `finish`, in place of `advance`: says whether `gap` is to be filled. If it is, `next`
  /// gives those outputs that the held input can, and the next input brings the rest.
  bool fill(Span gap);

  /// The arrived input, if there is motion to follow from the held one to it.
  [[nodiscard]] std::optional<Span> joined() const;

  /// From the held input to that one, or else 0.
  [[nodiscard]] Nanoseconds interval() const;

  std::optional<Output> next();

  /// Makes the arrived input the held one. Returns the time left empty between them, if any.
  std::optional<Span> advance();

  /// Forgets the frames, as after a flush.
  void reset();

  /// The same, for when the stream has gone on by another way, so that none of its past is filled.
  void skip();

 private:
  /// Where outputs fill the time before an input that is not joined to the last.
  enum class Fill : std::uint8_t { None, FromStart, FromLast };

  /// For an input at `time`.
  [[nodiscard]] Fill fill_before(Nanoseconds time) const;

  /// Times are negated in reverse, so that those below always rise. A frame then ends at its time.
  [[nodiscard]] Nanoseconds turned(Nanoseconds time) const { return rules_.reverse ? -time : time; }
  [[nodiscard]] Nanoseconds output_time(std::int64_t index) const;

  /// The duration is 0 if it is unknown.
  [[nodiscard]] Nanoseconds duration_of(const Input& input) const;
  [[nodiscard]] Span span_of(const Input& input) const;

  /// The time of an input that follows `last` without a gap.
  [[nodiscard]] Nanoseconds time_after(Span last, Nanoseconds next_duration) const;

  /// When it is the turn of an input at `time` that is joined to the held one.
  [[nodiscard]] Nanoseconds turn_of(Nanoseconds time) const;

  /// Settles where the held input's outputs end, for an input that arrives at `time`.
  void end_turn_by(Nanoseconds time);

  /// Where the outputs of the held input end if no other is joined to it.
  [[nodiscard]] Nanoseconds end_of(Span held) const;

  std::optional<Span> next_forward(Nanoseconds tolerance, Nanoseconds held_time);
  std::optional<Span> next_in_reverse(Nanoseconds tolerance);

  /// These place the outputs of a run that begins with `first`, and return where they begin.
  Nanoseconds begin_forward(Span first, bool goes_on);
  Nanoseconds begin_in_reverse(Span first, bool goes_on);

  Rules rules_;
  std::optional<Span> held_;
  std::optional<Span> arrived_;
  Nanoseconds held_turn_ = 0;  ///< Their times without jitter.
  Nanoseconds arrived_turn_ = 0;
  Nanoseconds run_start_ = 0;   ///< The time of the first input after the last break.
  std::int64_t run_joins_ = 0;  ///< The inputs that have been joined since.
  bool joined_ = false;
  bool finished_ = false;           ///< Whether no input may be joined to the held one.
  Fill fill_ = Fill::None;          ///< Before the arrived input.
  bool at_start_ = true;            ///< Whether the segment has had no input.
  bool duration_is_guess_ = false;  ///< That of the last input.
  std::optional<Span> latest_;      ///< The last input, even after `finish`.
  bool in_new_segment_ = false;     ///< Whether that was in the segment before.
  Nanoseconds delay_ = 0;
  Nanoseconds covered_ = 0;  ///< The end of the last output.
  Nanoseconds until_ = 0;    ///< The end of the outputs that the held input takes part in.
  Nanoseconds origin_ = 0;
  std::int64_t index_ = 0;
};

}  // namespace cudafilters

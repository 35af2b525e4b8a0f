#pragma once

#include <cstdint>
#include <optional>

namespace cudafilters {

using Nanoseconds = std::int64_t;

struct FrameRate {
  int frames = 0;
  int seconds = 1;

  /// When frame `index` starts, rounded down. Exact, so long streams do not drift.
  [[nodiscard]] Nanoseconds time_of(std::int64_t index) const;
  bool operator==(const FrameRate&) const = default;
};

/// Decides which output frames lie between one input frame, the held one, and the next.
///
/// For each input call `arrive`, then `next` until it is empty, then `advance`. To end a stream
/// call `finish` in place of `arrive`.
class Schedule {
 public:
  struct Input {
    std::optional<Nanoseconds> time;
    std::optional<Nanoseconds> duration;
    bool discontinuous = false;
  };

  struct Output {
    Nanoseconds time;
    Nanoseconds duration;
    float phase;  ///< 0 is the held frame itself; otherwise the way to the next one.
  };

  struct Gap {
    Nanoseconds time;
    Nanoseconds duration;
  };

  /// A change of rate takes effect from the next output's time.
  void set_rate(FrameRate rate);

  /// A first input without a time gets `start`. No output reaches past `stop`.
  void set_bounds(Nanoseconds start, std::optional<Nanoseconds> stop);

  /// False for an input that does not come after the held one: it is to be dropped.
  bool arrive(const Input& input, Nanoseconds max_gap);
  void finish();
  std::optional<Output> next();

  /// Makes the arrived input the held one. Returns the time left empty before it, if any.
  std::optional<Gap> advance();

  /// Forgets the frames, as after a flush.
  void reset();

 private:
  struct Span {
    Nanoseconds time;
    Nanoseconds duration;
  };

  [[nodiscard]] Nanoseconds output_time(std::int64_t index) const;

  FrameRate rate_;
  Nanoseconds start_ = 0;
  std::optional<Nanoseconds> stop_;
  std::optional<Span> held_;
  std::optional<Span> arrived_;
  bool joined_ = false;  ///< Whether there is motion to follow from the held to the arrived.
  std::optional<Nanoseconds> latest_;  ///< The time of the last input, even after `finish`.
  Nanoseconds covered_ = 0;            ///< The end of the last output.
  Nanoseconds until_ = 0;
  Nanoseconds origin_ = 0;
  std::int64_t index_ = 0;
};

}  // namespace cudafilters

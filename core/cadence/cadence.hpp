#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "core/cadence/difference.hpp"

namespace cudafilters {

/// Finds the distinct pictures in a run of evenly spaced frames, and where each belongs in time.
///
/// A picture's hold is the number of frames that show it. Positions are counted in frames. A frame
/// that is no part of a cadence is a picture of its own, at its own number.
class Cadence {
 public:
  /// That of 10 pictures a second in 60 frames. What lasts longer is a still scene.
  static constexpr int kLongestHold = 6;

  /// Enough to see two periods of 25 in 30 after the first picture, from any phase.
  static constexpr int kLookahead = 16;

  struct Picture {
    std::int64_t frame;  ///< The first that shows it.
    int hold;
    double position;
  };

  struct Moment {
    Picture earlier;
    Picture later;  ///< The same beyond either end of the run.
    float phase;    ///< 0 is `earlier` itself.
  };

  explicit Cadence(std::int64_t first_frame);

  /// Appends a frame that differs so from the last.
  void add(const Difference& difference);
  [[nodiscard]] std::int64_t last_frame() const;

  /// Decides all from `frame` to the next, and forgets what lies before. Call it with rising
  /// frames, each once `kLookahead` more have been added or the run has ended.
  void settle(std::int64_t frame);

  /// For a position within what was last settled. Within `tolerance` of a picture it is that one.
  [[nodiscard]] Moment at(double position, double tolerance) const;

  /// The pictures that such positions may need, in order.
  [[nodiscard]] const std::deque<Picture>& pictures() const { return pictures_; }

 private:
  /// So many pictures in so many frames, as evenly as whole frames allow: 2 in 5 is 3:2 pulldown.
  struct Pattern {
    int pictures;
    int frames;

    /// How long after its even place a picture first shows, in frames times `pictures`. While the
    /// pattern lasts that is under a frame.
    int lag = 0;

    void step(int hold) { lag += hold * pictures - frames; }
    void step_back(int hold) { lag -= hold * pictures - frames; }
    [[nodiscard]] bool fits() const { return lag >= 0 && lag < pictures; }
    [[nodiscard]] double delay() const { return static_cast<double>(lag) / pictures; }
  };

  /// The one that explains most of `holds` from their start, with the first picture's lag.
  static std::optional<Pattern> find_pattern(std::span<const int> holds);

  /// `start` counts frames from the first that is undecided.
  [[nodiscard]] int hold_at(int start, bool ever_rests) const;
  [[nodiscard]] std::vector<int> visible_holds() const;
  [[nodiscard]] bool is_in_cadence(std::span<const int> holds) const;

  /// How far the next picture lies from its first frame.
  double follow_pattern(std::span<const int> holds);
  void place_picture();

  std::int64_t next_frame_;
  std::deque<Difference> undecided_;  ///< From `next_frame_` on, each from the frame before it.
  std::deque<Picture> pictures_;
  std::optional<std::int64_t> last_repeat_;
  float last_change_ = 0;  ///< The mean difference at the last picture.
  std::optional<Pattern> pattern_;
  Pattern first_pattern_{1, 1};  ///< With the lag of the run's first picture, if it had one.
};

}  // namespace cudafilters

#pragma once

#include <deque>
#include <vector>

#include "core/image/image.hpp"

namespace cudafilters {

/// Keeps things covered while a detector misses them. The box of one that the next frame does not
/// list again grows, since nobody knows which way it goes.
class HeldBoxes {
 public:
  struct Rule {
    int frames = 0;
    double growth = 0;  ///< On each side and for each frame, as a share of a box's longer side.
  };

  /// `boxes`, and those of the calls before. `repeated` says that they may list a thing twice.
  std::vector<Rect> with(std::vector<Rect> boxes, bool repeated, Rule rule);

  /// For when the frames change their size.
  void rescale(Size from, Size to);

  void clear() { frames_.clear(); }

 private:
  struct Held {
    Rect box;
    bool missed = false;
  };

  /// Marks those of the latest frame that `boxes`, which are sorted, do not continue.
  void find_missed(const std::vector<Rect>& boxes);

  std::deque<std::vector<Held>> frames_;  ///< The latest first.
  bool latest_is_repeated_ = false;
};

}  // namespace cudafilters

// Which boxes of each frame are to be hidden.
#pragma once

#include <gst/gst.h>

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "core/image.hpp"
#include "gst/meta/findings.hpp"

namespace cudafilters {

struct BoxFilter {
  std::string types;  ///< Names with commas between them. Empty for all.
  double least_confidence = 0;
};

std::vector<Rect> detected_boxes(const Findings& findings, const BoxFilter& filter);

/// From the property `rects`. Throws unless it holds at least one, and nothing else.
std::vector<Rect> fixed_boxes(std::span<const std::vector<double>> rects);

/// Keeps boxes covered while a detector misses them.
class HeldBoxes {
 public:
  /// `boxes`, and those of the `frames` calls before.
  std::vector<Rect> with(std::vector<Rect> boxes, int frames);

  /// For when the frames change their size.
  void rescale(Size from, Size to);

  void clear() { frames_.clear(); }

 private:
  std::deque<std::vector<Rect>> frames_;
};

}  // namespace cudafilters

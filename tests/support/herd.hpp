#pragma once

#include <vector>

#include "tests/support/video.hpp"

namespace cudafilters::test {

/// Small boxes in rows and columns that fill a frame, so that more of them are no more crowded.
struct Herd {
  static constexpr int kPitch = 8;

  [[nodiscard]] int count() const { return columns * rows; }
  [[nodiscard]] Video video() const { return {"GRAY8", columns * kPitch, rows * kPitch}; }

  /// They sway by a pixel. After the first frame one in ten is missing, each time another.
  [[nodiscard]] std::vector<Rect> boxes(int index) const;

  /// The boxes are bright.
  [[nodiscard]] BufferPtr picture(int index) const;

  /// The same with ROI metas.
  [[nodiscard]] BufferPtr frame(int index) const;

  int columns;
  int rows;
};

}  // namespace cudafilters::test

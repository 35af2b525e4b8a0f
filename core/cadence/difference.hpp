#pragma once

namespace cudafilters {

/// How much two frames differ, in 8-bit levels. The peaks are those of the 8×8 block, in any
/// component, that differs most, so a small thing that moves counts as much as a large one.
struct Difference {
  float peak = 0;       ///< Between means of 4×4 samples, in which most coding noise cancels.
  float fine_peak = 0;  ///< Between samples, which shows motion within such a square too.
  float mean = 0;       ///< As `peak`, but over the whole frame.
};

}  // namespace cudafilters

// Otsu's threshold is the lowest level of the upper class, in the split with the most variance
// between its two classes. Of equal splits the lowest wins.
#pragma once

#include <cstdint>

#include "core/util/portable.hpp"

namespace cudafilters {

/// Of the pixels in some bins of a histogram.
struct LevelTotals {
  CF_PORTABLE static LevelTotals of(const std::uint32_t* bins, int begin, int end) {
    LevelTotals totals{};
    for (int level = begin; level < end; ++level) {
      totals = totals + LevelTotals{bins[level], std::uint64_t{bins[level]} * level};
    }
    return totals;
  }

  CF_PORTABLE LevelTotals operator+(LevelTotals other) const {
    return {count + other.count, sum + other.sum};
  }

  std::uint64_t count;
  std::uint64_t sum;
};

struct Split {
  /// Where only one level is in use, and nothing beats this, the threshold is half the range.
  CF_PORTABLE static Split none(int levels, int min_contrast) {
    return {0, levels / 2, min_contrast > 0};
  }

  [[nodiscard]] CF_PORTABLE Split or_better(Split other) const {
    const bool loses =
        other.variance > variance || (other.variance == variance && other.threshold < threshold);
    return loses ? other : *this;
  }

  double variance;  ///< Times the square of the pixels' number.
  int threshold;
  bool is_faint;  ///< Whether the means of its classes are closer than the least contrast.
};

/// The best of `best` and the thresholds from `begin` up to `end`. `below` are the bins before.
CF_PORTABLE Split best_split(Split best, const std::uint32_t* bins, int begin, int end,
                             LevelTotals below, LevelTotals all, int min_contrast) {
  for (int level = begin; level < end && below.count < all.count; ++level) {
    if (below.count > 0) {
      // The two products nearly cancel and can pass 64 bits, so they are subtracted exactly.
      const __uint128_t exact =
          __uint128_t{all.sum} * below.count - __uint128_t{below.sum} * all.count;
      const double gap = static_cast<double>(static_cast<std::uint64_t>(exact >> 64)) * 0x1p64 +
                         static_cast<double>(static_cast<std::uint64_t>(exact));
      const std::uint64_t pairs = below.count * (all.count - below.count);
      best = best.or_better({gap * gap / static_cast<double>(pairs), level,
                             exact < __uint128_t{pairs} * min_contrast});
    }
    below = below + LevelTotals::of(bins, level, level + 1);
  }
  return best;
}

}  // namespace cudafilters

#include "cpu/label/shapes.hpp"

#include <algorithm>
#include <vector>

#include "cpu/label/measure.hpp"
#include "cpu/runtime/luma_row.hpp"

namespace cudafilters::cpu {
namespace {

/// The pixels of `run` that have one of `above` over them, `shift` to the right.
int overlap(Run run, Run above, int shift) {
  return std::max(
      std::min<int>(run.end, above.end - shift) - std::max<int>(run.begin, above.begin - shift), 0);
}

/// Of the whole numbers below `end`.
std::uint64_t sum_below(std::int64_t end) { return end * (end - 1) / 2; }
std::uint64_t squares_below(std::int64_t end) { return end * (end - 1) * (2 * end - 1) / 6; }

void add_run(Run run, std::uint64_t y, const std::uint16_t* levels, ShapeSums& total) {
  const int length = run.end - run.begin;
  total.xx += squares_below(run.end) - squares_below(run.begin);
  total.xy += (sum_below(run.end) - sum_below(run.begin)) * y;
  total.yy += length * y * y;
  total.straight_pairs += length - 1;
  auto least = static_cast<std::uint16_t>(total.least_luma);
  auto most = static_cast<std::uint16_t>(total.most_luma);
  for (const std::uint16_t level : std::span(levels + run.begin, length)) {
    least = std::min(least, level);
    most = std::max(most, level);
  }
  total.least_luma = least;
  total.most_luma = most;
}

}  // namespace

void measure_shapes(const RunForest& forest, const Luma& picture, const std::uint32_t* slots,
                    ShapeSums* sums) {
  std::vector<std::uint16_t> levels(picture.size().width);
  for (int y = 0; y < picture.size().height; ++y) {
    const std::uint32_t first = forest.first_run[y];
    const std::uint32_t last = forest.first_run[y + 1];
    if (first < last) read_luma_row(picture, y, levels.data());
    std::uint32_t first_above = forest.first_run[std::max(y - 1, 0)];
    for (std::uint32_t index = first; index < last; ++index) {
      const std::uint32_t region = forest.links[index];
      if (slots[region] == kNoSlot) continue;
      ShapeSums& total = sums[slots[region]];
      const Run run = forest.runs[index];
      add_run(run, y, levels.data(), total);
      while (first_above < first && forest.runs[first_above].end < run.begin) ++first_above;
      for (std::uint32_t i = first_above; i < first && forest.runs[i].begin <= run.end; ++i) {
        if (forest.links[i] != region) continue;
        const Run above = forest.runs[i];
        total.straight_pairs += overlap(run, above, 0);
        total.diagonal_pairs += overlap(run, above, -1) + overlap(run, above, 1);
      }
    }
  }
}

}  // namespace cudafilters::cpu

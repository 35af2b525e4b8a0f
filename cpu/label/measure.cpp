#include "cpu/label/measure.hpp"

#include <algorithm>
#include <vector>

#include "cpu/runtime/luma_row.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/label/measure.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cudafilters::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kMostLanes = 16;
using Totals = hn::CappedTag<std::uint32_t, kMostLanes>;

HWY_INLINE hn::Vec<Totals> load_levels(const std::uint16_t* levels) {
  return hn::PromoteTo(Totals(), hn::LoadU(hn::Rebind<std::uint16_t, Totals>(), levels));
}

/// Reads up to a vector beyond the run.
HWY_INLINE hn::Vec<Totals> add_levels(hn::Vec<Totals> totals, const std::uint16_t* levels,
                                      Run run) {
  const Totals tag;
  const auto lanes = static_cast<int>(hn::Lanes(tag));
  int x = run.begin;
  for (; run.end - x > lanes; x += lanes) totals = hn::Add(totals, load_levels(levels + x));
  return hn::Add(totals, hn::IfThenElseZero(hn::FirstN(tag, run.end - x), load_levels(levels + x)));
}

// Runs of one region often follow each other, and are then summed in registers.
void measure_runs(const RunForest& shared, const Luma& picture, const std::uint32_t* slots,
                  RegionSums* sums) {
  const RunForest forest = shared;
  std::vector<std::uint16_t> levels(picture.size().width + kMostLanes);
  for (int y = 0; y < picture.size().height; ++y) {
    const std::uint32_t last = forest.first_run[y + 1];
    if (forest.first_run[y] < last) read_luma_row(picture, y, levels.data());
    for (std::uint32_t index = forest.first_run[y]; index < last;) {
      const std::uint32_t region = forest.links[index];
      if (slots[region] == kNoSlot) {
        ++index;
        continue;
      }
      RegionSums& total = sums[slots[region]];
      total.left = std::min<int>(total.left, forest.runs[index].begin);
      auto luma = hn::Zero(Totals());
      int area = 0;
      int twice_x = 0;
      for (; index < last && forest.links[index] == region; ++index) {
        const Run run = forest.runs[index];
        area += run.end - run.begin;
        twice_x += (run.begin + run.end - 1) * (run.end - run.begin);
        luma = add_levels(luma, levels.data(), run);
      }
      total.x += twice_x / 2;
      total.y += static_cast<std::uint32_t>(y * area);
      total.luma += hn::GetLane(hn::SumOfLanes(Totals(), luma));
      total.right = std::max(total.right, forest.runs[index - 1].end - 1);
      total.top = std::min(total.top, y);
      total.bottom = y;
    }
  }
}

}  // namespace
}  // namespace cudafilters::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudafilters::cpu {

HWY_EXPORT(measure_runs);

void measure_runs(const RunForest& forest, const Luma& picture, const std::uint32_t* slots,
                  RegionSums* sums) {
  HWY_DYNAMIC_DISPATCH(measure_runs)(forest, picture, slots, sums);
}

}  // namespace cudafilters::cpu
#endif

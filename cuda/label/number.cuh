// From roots to labels: a stable compaction of the regions that the rule keeps.
#pragma once

#include "cuda/label/tiles.cuh"

namespace cudafilters::cuda {

/// Leaves the count of each word one place further on, for an inclusive scan.
struct CountKept {
  __device__ void operator()(const Forest& forest, const Site& site) const {
    const LabelRule rule = site.task.rule;
    const std::uint32_t word = site.word();
    std::uint32_t count = 0;
    std::uint32_t largest = 0;
    for_each_bit(forest.roots[word], [&](int rank) {
      const Extent extent = forest.values[word * kWordBits + rank];
      if (!rule.keeps(extent)) return;
      ++count;
      largest = max(largest, area_of(extent));
    });
    forest.kept_before[word + 1] = count;
    if (word == 0) forest.kept_before[0] = 0;

    // Looking first keeps nearly all threads from queueing for one address.
    std::uint32_t& record = site.task.largest_area;
    if (largest > 0 && largest > latest(record)) atomicMax(&record, largest);
  }
};

struct ReadTally {
  Forest forest;
  Tally* pinned;

  __device__ void operator()(int index, int /*row*/) const {
    const PlacedTask& task = forest.tasks[index];
    const std::uint32_t* before = forest.kept_before + task.first_word;
    const int words = task.words_per_row * task.levels.size().height;
    pinned[index] = {before[words] - before[0], task.largest_area};
  }
};

struct NumberRoots {
  Unlisted unlisted;

  __device__ void operator()(const Forest& forest, const Site& site) const {
    const PlacedTask& task = site.task;
    const std::uint32_t word = site.word();
    std::uint32_t label = forest.kept_before[word] - forest.kept_before[task.first_word];
    for_each_bit(forest.roots[word], [&](int rank) {
      const Node root = word * kWordBits + rank;
      const Extent extent = forest.values[root];
      if (!task.rule.keeps(extent)) {
        forest.values[root] = 0;
        return;
      }
      const std::uint32_t index = label;
      forest.values[root] = ++label;
      if (index < task.rule.max_regions) {
        forest.sums[task.first_sum + index] = {.label = label, .area = area_of(extent)};
      } else {
        const std::uint32_t place = task.first_unlisted + (index - task.rule.max_regions);
        unlisted.areas[place] = area_of(extent);
        unlisted.roots[place] = root;
      }
    });
  }
};

struct ChooseLargest {
  Forest forest;
  Unlisted by_area;
  std::uint32_t first_sum;

  __device__ void operator()(int index, int /*row*/) const {
    std::uint32_t& value = forest.values[by_area.roots[index]];
    forest.sums[first_sum + index] = {.label = value, .area = by_area.areas[index]};
    value = kChosen | (first_sum + index);
  }
};

}  // namespace cudafilters::cuda

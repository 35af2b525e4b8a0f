#include "cpu/label/labeller.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>
#include <utility>

#include "cpu/label/measure.hpp"

namespace cudafilters::cpu {

std::span<const Labelling> Labeller::find(std::span<const LabelTask> tasks) {
  pictures_.resize(std::max(pictures_.size(), tasks.size()));
  results_.resize(tasks.size());
  tbb::parallel_for(std::size_t{0}, tasks.size(),
                    [&](std::size_t i) { results_[i] = pictures_[i].find(tasks[i]); });
  return results_;
}

Labelling PictureLabeller::find(const LabelTask& task) {
  join_runs(task);
  find_extents(task.levels.size());
  const std::uint32_t count = number(task.rule);
  measure_runs(forest_, task.picture, slots_.data(), sums_.data());
  return {count, sums_};
}

void PictureLabeller::join_runs(const LabelTask& task) {
  const auto [width, height] = task.levels.size();
  forest_.words_per_row = words_in_row(width);
  forest_.words = words_.reserve(Size{forest_.words_per_row, height}.area());
  forest_.first_run = first_run_.reserve(height + 1);
  for_bands(height, width, [&](int begin, int end) { scan_rows(task, forest_, begin, end); });
  std::partial_sum(forest_.first_run, forest_.first_run + height + 1, forest_.first_run);

  // The count changes with every frame; the room for it must not.
  const std::size_t room = std::bit_ceil(forest_.first_run[height] + 1);
  forest_.runs = runs_.reserve(room);
  forest_.links = links_.reserve(room);
  extents_ = {extent_room_.reserve(room), room};

  constexpr int kBandRows = 128;
  tbb::parallel_for(0, height, kBandRows,
                    [&](int top) { link_rows(forest_, top, std::min(top + kBandRows, height)); });
  for (int y = kBandRows; y < height; y += kBandRows) link_seam(forest_, y);
}

// A link points backward, so the run it names has its region by the time that it is followed.
void PictureLabeller::find_extents(Size size) {
  const RunForest forest = forest_;
  std::uint32_t count = 0;
  for (int y = 0; y < size.height; ++y) {
    const std::uint32_t first = forest.first_run[y];
    const std::uint32_t last = forest.first_run[y + 1];
    for (std::uint32_t run = first; run < last; ++run) {
      const std::uint32_t link = std::exchange(forest.links[run], count);
      const std::uint32_t region = forest.links[run] = forest.links[link];
      extents_[count] = 0;
      extents_[region] += forest.runs[run].end - forest.runs[run].begin;
      count += static_cast<std::uint32_t>(link == run);
    }
    if (first == last) continue;
    const auto touch = [&](std::uint32_t run) { extents_[forest.links[run]] |= kTouchesBorder; };
    if (y == 0 || y == size.height - 1) std::ranges::for_each(std::views::iota(first, last), touch);
    if (forest.runs[first].begin == 0) touch(first);
    if (std::cmp_equal(forest.runs[last - 1].end, size.width)) touch(last - 1);
  }
  extents_ = extents_.first(count);
}

std::uint32_t PictureLabeller::number(const LabelRule& rule) {
  const auto choose = [&](std::uint32_t region) {
    slots_[region] = static_cast<std::uint32_t>(sums_.size());
    sums_.push_back({.label = labels_[region], .area = area_of(extents_[region])});
  };
  const auto regions = std::views::iota(0U, static_cast<std::uint32_t>(extents_.size()));
  labels_.resize(regions.size());
  slots_.assign(regions.size(), kNoSlot);
  sums_.clear();
  std::uint32_t count = 0;
  for (const std::uint32_t region : regions) {
    const bool kept = rule.keeps(extents_[region]);
    labels_[region] = kept ? ++count : 0;
    if (kept && count <= rule.max_regions) choose(region);
  }

  std::vector<std::uint32_t> largest(
      std::min(rule.max_boxes, count - std::min(count, rule.max_regions)));
  const auto rank = [&](std::uint32_t region) {
    const bool unlisted = labels_[region] > rule.max_regions;
    return std::uint64_t{unlisted ? area_of(extents_[region]) : 0} << 32 | ~region;
  };
  std::ranges::partial_sort_copy(regions, largest, std::greater(), rank, rank);
  std::ranges::for_each(largest, choose);
  return count;
}

// Whole blocks are written past the end of a run, and then overwritten: short runs need no branch.
template <class Label>
void PictureLabeller::paint_rows(const Plane& target, int begin, int end) const {
  constexpr int kBlock = 8;
  const RunForest forest = forest_;
  std::vector<Label> row(target.width + kBlock);
  const auto fill = [cells = row.data()](int from, int to, Label label) {
    do {
      std::fill_n(cells + from, kBlock, label);
      from += kBlock;
    } while (from < to);
  };
  for (int y = begin; y < end; ++y) {
    int done = 0;
    for (std::uint32_t run = forest.first_run[y]; run < forest.first_run[y + 1]; ++run) {
      fill(done, forest.runs[run].begin, 0);
      done = forest.runs[run].end;
      fill(forest.runs[run].begin, done, label_as<Label>(labels_[forest.links[run]]));
    }
    fill(done, target.width, 0);
    std::copy_n(row.begin(), target.width, target.row<Label>(y));
  }
}

void PictureLabeller::paint(const Plane& target) const {
  with_label_type(target.sample, [&]<class Label>(Label) {
    for_bands(target.height, target.width,
              [&](int begin, int end) { this->paint_rows<Label>(target, begin, end); });
  });
}

}  // namespace cudafilters::cpu

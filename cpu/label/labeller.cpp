#include "cpu/label/labeller.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <ranges>
#include <utility>

#include "cpu/label/measure.hpp"
#include "cpu/label/shapes.hpp"
#include "cpu/runtime/parallel.hpp"

namespace cudafilters::cpu {
namespace {

/// Writes whole blocks where the row has room, so that short runs need no loop; the next run
/// overwrites the excess. It takes bytes, because an RGBA frame need not be aligned for labels.
template <class Label>
void fill_at_least(std::byte* row, int width, int begin, int end, Label label) {
  constexpr int kBlock = 8;
  const auto put = [&](int first, int count) {
    for (int i = 0; i < count; ++i) {
      std::memcpy(row + (first + i) * sizeof(Label), &label, sizeof(Label));
    }
  };
  if (end + kBlock > width) {
    put(begin, end - begin);
    return;
  }
  put(begin, kBlock);
  for (int x = begin + kBlock; x < end; x += kBlock) put(x, kBlock);
}

}  // namespace

RegionCount PictureLabeller::find(const LabelTask& task) {
  picture_ = task.picture;
  join_runs(task);
  find_extents(task.levels.size());
  return number(task.rule);
}

Labelling PictureLabeller::measure(std::uint32_t count) {
  measure_runs(forest_, picture_, slots_.data(), sums_.data());
  if (!shapes_.empty()) measure_shapes(forest_, picture_, slots_.data(), shapes_.data());
  return {count, sums_, shapes_};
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
  for_indices(ceil_div(height, kBandRows), [&](int band) {
    link_rows(forest_, band * kBandRows, std::min((band + 1) * kBandRows, height));
  });
  for (int y = kBandRows; y < height; y += kBandRows) link_seam(forest_, y);
}

// A link points backward, so the run it names has its region by the time that it is followed.
void PictureLabeller::find_extents(Size size) {
  const RunForest forest = forest_;
  std::uint32_t count = 0;
  for (int y = 0; y < size.height; ++y) {
    const std::uint32_t first = forest.first_run[y];
    const std::uint32_t last = forest.first_run[y + 1];
    const std::uint32_t known = count;
    for (std::uint32_t run = first; run < last; ++run) {
      const std::uint32_t link = std::exchange(forest.links[run], count);
      forest.links[run] = forest.links[link];
      count += static_cast<std::uint32_t>(link == run);
    }
    // In a loop of their own, sums to one region hold up nothing else.
    std::ranges::fill(extents_.subspan(known, count - known), 0);
    for (std::uint32_t run = first; run < last; ++run) {
      extents_[forest.links[run]] += forest.runs[run].end - forest.runs[run].begin;
    }
    if (first == last) continue;
    const auto touch = [&](std::uint32_t run) { extents_[forest.links[run]] |= kTouchesBorder; };
    if (y == 0 || y == size.height - 1) std::ranges::for_each(std::views::iota(first, last), touch);
    if (forest.runs[first].begin == 0) touch(first);
    if (std::cmp_equal(forest.runs[last - 1].end, size.width)) touch(last - 1);
  }
  extents_ = extents_.first(count);
}

RegionCount PictureLabeller::number(const LabelRule& rule) {
  const auto choose = [&](std::uint32_t region) {
    slots_[region] = static_cast<std::uint32_t>(sums_.size());
    sums_.push_back({.label = labels_[region], .area = area_of(extents_[region])});
  };
  const auto regions = std::views::iota(0U, static_cast<std::uint32_t>(extents_.size()));
  labels_.resize(regions.size());
  slots_.assign(regions.size(), kNoSlot);
  sums_.clear();
  std::uint32_t count = 0;
  std::uint32_t largest_area = 0;
  for (const std::uint32_t region : regions) {
    const bool kept = rule.keeps(extents_[region]);
    labels_[region] = kept ? ++count : 0;
    largest_area = std::max(largest_area, kept ? area_of(extents_[region]) : 0);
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
  shapes_.assign(rule.measures_shape ? sums_.size() : 0, {});
  return {count, largest_area};
}

template <class Label>
void PictureLabeller::paint_rows(const Plane& target, int begin, int end) const {
  const RunForest forest = forest_;
  const std::uint32_t* const labels = labels_.data();
  const int width = target.width;
  for (int y = begin; y < end; ++y) {
    auto* const row = target.row<std::byte>(y);
    const std::uint32_t last = forest.first_run[y + 1];
    int done = 0;
    for (std::uint32_t index = forest.first_run[y]; index < last; ++index) {
      const Run run = forest.runs[index];
      fill_at_least(row, width, done, run.begin, Label{0});
      fill_at_least(row, width, run.begin, run.end, label_as<Label>(labels[forest.links[index]]));
      done = run.end;
    }
    std::memset(row + done * sizeof(Label), 0, (width - done) * sizeof(Label));
  }
}

void PictureLabeller::paint(const Plane& target) const {
  with_label_type(target.sample, [&]<class Label>(Label) {
    for_bands(target.height, target.width,
              [&](int begin, int end) { this->paint_rows<Label>(target, begin, end); });
  });
}

}  // namespace cudafilters::cpu

#include <algorithm>
#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <utility>

#include "cuda/cub.hpp"
#include "cuda/executor.cuh"
#include "cuda/label/join.cuh"
#include "cuda/label/labeller.hpp"
#include "cuda/label/measure.cuh"
#include "cuda/label/number.cuh"

namespace cudafilters::cuda {
namespace {

/// Counts change with every frame; the room for them must not.
std::size_t room_for(std::uint32_t count) { return std::bit_ceil(std::max(count, 1U << 16)); }

/// How the regions of one picture are reported.
struct Shares {
  Shares(const LabelRule& rule, std::uint32_t count)
      : listed(std::min(count, rule.max_regions)),
        unlisted(count - listed),
        chosen(std::min(unlisted, rule.max_boxes)) {}

  [[nodiscard]] std::uint32_t measured() const { return listed + chosen; }

  std::uint32_t listed;
  std::uint32_t unlisted;
  std::uint32_t chosen;
};

}  // namespace

std::span<const Labelling> Labeller::find(std::span<const LabelTask> tasks) {
  lay_out(tasks);
  launch(join_tiles);
  launch(for_each_word<JoinSeams>, JoinSeams{});
  launch(for_each_word<GatherExtents>, GatherExtents{});
  const std::span<const Tally> tallies = count_regions();
  const std::uint32_t measured = number_regions(tallies);
  launch(measure_tiles);

  host_sums_.reserve(room_for(measured));
  const std::span<const RegionSums> sums = host_sums_.download({forest_.sums, measured}, stream_);
  results_.clear();
  for (std::size_t i = 0; i < tasks_.size(); ++i) {
    const Shares shares(tasks_[i].rule, tallies[i].count);
    results_.push_back({tallies[i].count, sums.subspan(tasks_[i].first_sum, shares.measured())});
  }
  return results_;
}

void Labeller::paint(std::size_t task, const Plane& target) const {
  with_label_type(target.sample, [&]<class Label>(Label) {
    Executor(stream_).for_each(
        {target.width, ceil_div(target.height, kPaintRows)},
        PaintLabels<Label>{forest_, tasks_[task].first_word, tasks_[task].words_per_row, target});
  });
}

void Labeller::lay_out(std::span<const LabelTask> tasks) {
  tasks_.clear();
  largest_ = {};
  std::uint32_t words = 0;
  for (const LabelTask& task : tasks) {
    const Size size = task.levels.size();
    tasks_.push_back({task, words, ceil_div(size.width, kWordBits)});
    words += tasks_.back().words_per_row * size.height;
    largest_ = {std::max(largest_.width, size.width), std::max(largest_.height, size.height)};
  }
  const std::size_t nodes = std::size_t{words} * kWordBits;
  forest_ = {.tasks = device_tasks_.upload(tasks_, stream_),
             .segments = segments_.reserve(words),
             .seam_joins = seam_joins_.reserve(words),
             .roots = roots_.reserve(words),
             .kept_before = kept_before_.reserve(words + 1),
             .parents = {parents_.reserve(nodes), words},
             .values = {values_.reserve(nodes), words}};
}

std::span<const Tally> Labeller::count_regions() {
  launch(for_each_word<CountKept>, CountKept{});
  run_cub(cub_storage_, "number the regions", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(storage, bytes, forest_.kept_before,
                                         static_cast<int>(forest_.values.words + 1), stream_);
  });
  Tally* const tallies = tallies_.reserve(tasks_.size());
  Executor(stream_).for_each({static_cast<int>(tasks_.size()), 1}, ReadTally{forest_, tallies});
  check(cudaStreamSynchronize(stream_), "count the regions");
  return {tallies, tasks_.size()};
}

std::uint32_t Labeller::number_regions(std::span<const Tally> tallies) {
  std::uint32_t all_measured = 0;
  std::uint32_t all_unlisted = 0;
  for (std::size_t i = 0; i < tasks_.size(); ++i) {
    const Shares shares(tasks_[i].rule, tallies[i].count);
    tasks_[i].first_sum = std::exchange(all_measured, all_measured + shares.measured());
    tasks_[i].first_unlisted = std::exchange(all_unlisted, all_unlisted + shares.unlisted);
  }
  // The shares of a single task start at 0, as the device has them already.
  if (tasks_.size() > 1) device_tasks_.upload(tasks_, stream_);
  forest_.sums = sums_.reserve(room_for(all_measured));

  const std::size_t room = room_for(all_unlisted);
  std::uint32_t* const cells = unlisted_.reserve(4 * room);
  launch(for_each_word<NumberRoots>, NumberRoots{{cells, cells + room}});
  for (std::size_t i = 0; i < tasks_.size(); ++i) {
    std::uint32_t* const own = cells + tasks_[i].first_unlisted;
    choose_largest(tasks_[i], tallies[i], {own, own + room}, {own + 2 * room, own + 3 * room});
  }
  return all_measured;
}

// The sort is stable, so of equal areas the lower label comes first. Where there are millions of
// regions they are small, and it has few bits to look at.
void Labeller::choose_largest(const PlacedTask& task, const Tally& tally, Unlisted unlisted,
                              Unlisted spare) {
  const Shares shares(task.rule, tally.count);
  if (shares.chosen == 0) return;
  cub::DoubleBuffer<std::uint32_t> areas(unlisted.areas, spare.areas);
  cub::DoubleBuffer<Node> roots(unlisted.roots, spare.roots);
  run_cub(cub_storage_, "number the regions", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairsDescending(
        storage, bytes, areas, roots, static_cast<int>(shares.unlisted), 0,
        32 - std::countl_zero(tally.largest_area), stream_);
  });
  Executor(stream_).for_each(
      {static_cast<int>(shares.chosen), 1},
      ChooseLargest{forest_, {areas.Current(), roots.Current()}, task.first_sum + shares.listed});
}

template <class... Parameters, class... Arguments>
void Labeller::launch(void (*kernel)(Forest, Parameters...), const Arguments&... arguments) const {
  const dim3 tiles(ceil_div(largest_.width, kTileColumns * kWordBits),
                   ceil_div(largest_.height, kTileRows), tasks_.size());
  kernel<<<tiles, kTileWords, 0, stream_>>>(forest_, arguments...);
  check(cudaGetLastError(), "launch a kernel");
}

}  // namespace cudafilters::cuda

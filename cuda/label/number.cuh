// From roots to labels: a stable compaction of the regions that the rule keeps.
#pragma once

#include <cooperative_groups/reduce.h>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include <utility>

#include "cuda/label/tiles.cuh"

namespace cudafilters::cuda {

/// Only a root still has an extent.
__device__ inline bool is_kept(Extent extent, const LabelRule& rule) {
  return extent != 0 && rule.keeps(extent);
}

template <class Group>
__device__ std::uint32_t sum_over(const Group& group, std::uint32_t part) {
  return cooperative_groups::reduce(group, part, cooperative_groups::plus<std::uint32_t>());
}

static __global__ void __launch_bounds__(kTileWords)
    count_kept(const __grid_constant__ Forest forest) {
  const Tile tile = own_tile(forest);
  if (!tile.exists()) return;
  const LabelRule rule = tile.task.rule;
  RegionCount own{};
#pragma unroll 4
  for (auto [piece, end] = own_pieces(tile); piece < end; piece += kStripWords) {
    const Extent extent = forest.values[piece];
    if (is_kept(extent, rule)) own = {own.count + 1, max(own.largest_area, area_of(extent))};
  }
  const std::uint32_t in_strip = sum_over(strip_lanes(), own.count);
  if (own_lane() == 0) forest.kept[tile.strip(own_row())] = in_strip;

  __shared__ cub::BlockReduce<RegionCount, kTileWords>::TempStorage storage;
  const RegionCount all = cub::BlockReduce<RegionCount, kTileWords>(storage).Reduce(
      own, [](RegionCount a, RegionCount b) {
        return RegionCount{a.count + b.count, max(a.largest_area, b.largest_area)};
      });
  if (own_word() != 0 || all.count == 0) return;
  atomicAdd(&tile.kept_in_band(), all.count);
  atomicAdd(&tile.task.found.count, all.count);
  atomicMax(&tile.task.found.largest_area, all.largest_area);
}

/// The kept regions that start before the caller's strip. Each tile adds up the bands above it and
/// the strips of its own band, which takes less time than a scan in between would.
__device__ inline std::uint32_t kept_before_strip(const Tile& tile) {
  std::uint32_t above = 0;
#pragma unroll 1
  for (int row = own_word() % kWordBits; row < tile.row; row += kWordBits) {
    above += tile.at(0, row).kept_in_band();
  }
  std::uint32_t in_row = 0;
  std::uint32_t to_left = 0;
#pragma unroll 1
  for (int column = own_lane(); column < tile.tiles.width; column += kStripWords) {
    const std::uint32_t count = tile.forest.kept[tile.at(column, tile.row).strip(own_row())];
    in_row += count;
    to_left += column < tile.column ? count : 0;
  }
  using Scan = cub::BlockScan<std::uint32_t, kTileWords, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  std::uint32_t earlier = 0;
  Scan(storage).ExclusiveSum(in_row, earlier);
  return sum_over(own_warp(), above) + strip_lanes().shfl(earlier, 0) +
         sum_over(strip_lanes(), to_left);
}

static __global__ void __launch_bounds__(kTileWords, kTuning.resident_bare_tiles)
    number_roots(const __grid_constant__ Forest forest) {
  const Tile tile = own_tile(forest);
  const PlacedTask task = tile.task;
  if (!tile.exists() || !task.has_room()) return;
  auto [piece, end] = own_pieces(tile);
  std::uint32_t before = kept_before_strip(tile);
  const auto extent_of = [&, last = end](Piece of) { return of < last ? forest.values[of] : 0; };
  for (Extent next = extent_of(piece); piece - own_lane() < end; piece += kStripWords) {
    const Extent extent = std::exchange(next, extent_of(piece + kStripWords));
    const bool kept = is_kept(extent, task.rule);
    const Word all_kept = strip_lanes().ballot(static_cast<int>(kept));
    const std::uint32_t index = before + __popc(all_kept & ((1U << own_lane()) - 1));
    before += __popc(all_kept);
    if (extent != 0) forest.values[piece] = kept ? index + 1 : 0;
    if (!kept) continue;
    if (index < task.rule.max_regions) {
      forest.measured.start(task.first_sum + index, index + 1, area_of(extent));
    } else {
      const std::uint32_t place = task.first_unlisted + (index - task.rule.max_regions);
      forest.unlisted.areas[place] = area_of(extent);
      forest.unlisted.roots[place] = piece;
    }
  }
}

struct ChooseLargest {
  Forest forest;
  Unlisted by_area;
  std::uint32_t first_sum;

  __device__ void operator()(int index, int /*row*/) const {
    std::uint32_t& value = forest.values[by_area.roots[index]];
    forest.measured.start(first_sum + index, value, by_area.areas[index]);
    value = kChosen | (first_sum + index);
  }
};

}  // namespace cudafilters::cuda

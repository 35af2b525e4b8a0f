// From labels to measurements and pictures.
//
// A large region would make every segment queue for the same few addresses. So the lanes of a warp
// that are in one region add up first, then the warps of a tile, and only that goes to the device.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <array>

#include "cuda/label/tiles.cuh"

namespace cudafilters::cuda {

inline constexpr std::uint32_t kNoSlot = ~std::uint32_t{0};

/// A part of `RegionSums` that is at most a tile, for which 32 bits are enough.
struct PartSums {
  std::uint32_t x;
  std::uint32_t y;
  std::uint32_t luma;
  int left;
  int top;
  int right;
  int bottom;
};

template <::cuda::thread_scope Scope, class Sums>
__device__ void add_part(Sums& total, const PartSums& part) {
  atomic<Scope>(total.x).fetch_add(part.x, kRelaxed);
  atomic<Scope>(total.y).fetch_add(part.y, kRelaxed);
  atomic<Scope>(total.luma).fetch_add(part.luma, kRelaxed);
  atomic<Scope>(total.left).fetch_min(part.left, kRelaxed);
  atomic<Scope>(total.top).fetch_min(part.top, kRelaxed);
  atomic<Scope>(total.right).fetch_max(part.right, kRelaxed);
  atomic<Scope>(total.bottom).fetch_max(part.bottom, kRelaxed);
}

template <class Group>
__device__ PartSums total_of(const Group& peers, const PartSums& part) {
  namespace groups = cooperative_groups;
  const groups::plus<std::uint32_t> sum;
  const groups::less<int> least;
  const groups::greater<int> most;
  return {groups::reduce(peers, part.x, sum),      groups::reduce(peers, part.y, sum),
          groups::reduce(peers, part.luma, sum),   groups::reduce(peers, part.left, least),
          groups::reduce(peers, part.top, least),  groups::reduce(peers, part.right, most),
          groups::reduce(peers, part.bottom, most)};
}

/// A word's luma, padded so that the threads of a warp read from different banks.
using WordLuma = std::array<std::uint16_t, kWordBits + 2>;

__device__ inline PartSums sums_of(Word pixels, const WordLuma& levels) {
  const int begin = lowest_bit(pixels);
  const int length = __popc(pixels);
  std::uint32_t luma = 0;
  for (int i = begin; i < begin + length; ++i) luma += levels[i];
  const int left = Site::x() + begin;
  const int right = left + length - 1;
  const int y = Site::y();
  return {static_cast<std::uint32_t>((left + right) * length / 2),
          static_cast<std::uint32_t>(y * length),
          luma,
          left,
          y,
          right,
          y};
}

/// Gives `node` the value of its root, and returns the place of its sums, if it has any.
__device__ inline std::uint32_t resolve(const Forest& forest, const PlacedTask& task, Node node) {
  const Node root = forest.parents[forest.parents[node]];
  const std::uint32_t value = forest.values[root];
  if (root != node) forest.values[node] = value;
  if (value >= kChosen) return value - kChosen;
  return value > 0 && value <= task.rule.max_regions ? task.first_sum + value - 1 : kNoSlot;
}

static __global__ void __launch_bounds__(kTileWords)
    measure_tiles(const __grid_constant__ Forest forest) {
  namespace groups = cooperative_groups;
  __shared__ std::array<WordLuma, kTileWords> tile_luma;
  // A hash table without probing: a region that finds its place taken goes straight to the device.
  __shared__ std::array<std::uint32_t, kTileWords> tile_slots;
  __shared__ std::array<PartSums, kTileWords> tile_sums;
  const Site site(forest);
  if (!site.has_tile()) return;
  const int thread = Site::thread();

  site.task.picture.visit([&](auto luma_at) {
    const int x = min(Site::tile_x() + thread, site.size.width - 1);
#pragma unroll 8
    for (int row = 0; row < kTileRows; ++row) {
      tile_luma[row * kTileColumns + thread / kWordBits][thread % kWordBits] =
          luma_at(x, min(Site::tile_y() + row, site.size.height - 1));
    }
  });
  tile_slots[thread] = kNoSlot;
  tile_sums[thread] = {0, 0, 0, kMaxFrameSide, kMaxFrameSide, -1, -1};
  __syncthreads();

  const auto warp = groups::tiled_partition<kWordBits>(groups::this_thread_block());
  Segments rest = site.has_word() ? forest.segments[site.word()] : Segments{};
  for (Node node = site.word() * kWordBits; warp.any(rest.starts != 0 ? 1 : 0) != 0; ++node) {
    const Word pixels = take_segment(rest);
    const std::uint32_t slot = pixels != 0 ? resolve(forest, site.task, node) : kNoSlot;
    const PartSums own = slot != kNoSlot ? sums_of(pixels, tile_luma[thread]) : PartSums{};
    const auto peers = groups::labeled_partition(warp, slot);
    if (slot == kNoSlot) continue;
    const PartSums part = total_of(peers, own);
    if (peers.thread_rank() != 0) continue;

    std::uint32_t holder = kNoSlot;
    atomic<kInBlock>(tile_slots[slot % kTileWords]).compare_exchange_strong(holder, slot, kRelaxed);
    if (holder == kNoSlot || holder == slot) {
      add_part<kInBlock>(tile_sums[slot % kTileWords], part);
    } else {
      add_part<kOnDevice>(forest.sums[slot], part);
    }
  }
  __syncthreads();
  if (tile_slots[thread] != kNoSlot) {
    add_part<kOnDevice>(forest.sums[tile_slots[thread]], tile_sums[thread]);
  }
}

/// A cell is a short column, so that a thread has several loads in flight.
inline constexpr int kPaintRows = 8;

template <class Label>
struct PaintLabels {
  Forest forest;
  std::uint32_t first_word;
  int words_per_row;
  Plane target;

  __device__ void operator()(int x, int cell) const {
    const int top = cell * kPaintRows;
    const int bit = x % kWordBits;
    std::array<std::uint32_t, kPaintRows> values;
#pragma unroll
    for (int i = 0; i < kPaintRows; ++i) {
      const std::uint32_t word =
          first_word + min(top + i, target.height - 1) * words_per_row + x / kWordBits;
      const auto [inside, starts] = forest.segments[word];
      values[i] = (inside >> bit & 1) != 0 ? forest.values[node_at(word, starts, bit)] : 0;
    }
#pragma unroll
    for (int i = 0; i < kPaintRows; ++i) {
      const std::uint32_t label =
          values[i] >= kChosen ? forest.sums[values[i] - kChosen].label : values[i];
      if (top + i < target.height) target.row<Label>(top + i)[x] = label_as<Label>(label);
    }
  }
};

}  // namespace cudafilters::cuda

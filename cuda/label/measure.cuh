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

__device__ inline PartSums no_pixels() { return {0, 0, 0, kMaxFrameSide, kMaxFrameSide, -1, -1}; }

__device__ inline void add(std::uint32_t& total, std::uint32_t part) { atomicAdd(&total, part); }

__device__ inline void add(std::uint64_t& total, std::uint32_t part) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&total), part);
}

template <class Sums>
__device__ void add_part(Sums& total, const PartSums& part) {
  add(total.x, part.x);
  add(total.y, part.y);
  add(total.luma, part.luma);
  atomicMin(&total.left, part.left);
  atomicMin(&total.top, part.top);
  atomicMax(&total.right, part.right);
  atomicMax(&total.bottom, part.bottom);
}

__device__ inline PartSums total_of_warp(const PartSums& part) {
  namespace groups = cooperative_groups;
  const auto warp = groups::tiled_partition<kWordBits>(groups::this_thread_block());
  const auto sum = [&](std::uint32_t own) {
    return groups::reduce(warp, own, groups::plus<std::uint32_t>());
  };
  const auto least = [&](int own) { return groups::reduce(warp, own, groups::less<int>()); };
  const auto most = [&](int own) { return groups::reduce(warp, own, groups::greater<int>()); };
  return {sum(part.x),     sum(part.y),      sum(part.luma),   least(part.left),
          least(part.top), most(part.right), most(part.bottom)};
}

/// Where many lanes have the same slot, the first takes over the parts of the others, whose slot
/// becomes none. For a few lanes, atomics cost less.
__device__ inline void merge_crowds(std::uint32_t& slot, PartSums& part) {
  constexpr int kLeastCrowd = 4;
  const int lane = Site::thread() % kWordBits;
  const Word peers = __match_any_sync(kAllLanes, slot);
  Word crowded =
      __ballot_sync(kAllLanes, static_cast<int>(slot != kNoSlot && __popc(peers) >= kLeastCrowd));
  while (crowded != 0) {
    const int first = lowest_bit(crowded);
    const Word crowd = __shfl_sync(kAllLanes, peers, first);
    const PartSums total = total_of_warp(peers == crowd ? part : no_pixels());
    if (lane == first) {
      part = total;
    } else if (peers == crowd) {
      slot = kNoSlot;
    }
    crowded ^= crowd;
  }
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
  tile_sums[thread] = no_pixels();
  __syncthreads();

  Segments rest = site.has_word() ? forest.segments[site.word()] : Segments{};
  Node node = site.word() * kWordBits;
  for (; __any_sync(kAllLanes, static_cast<int>(rest.starts != 0)) != 0; ++node) {
    const Word pixels = take_segment(rest);
    std::uint32_t slot = pixels != 0 ? resolve(forest, site.task, node) : kNoSlot;
    PartSums part = slot != kNoSlot ? sums_of(pixels, tile_luma[thread]) : no_pixels();
    merge_crowds(slot, part);
    if (slot == kNoSlot) continue;

    const std::uint32_t holder = atomicCAS(&tile_slots[slot % kTileWords], kNoSlot, slot);
    if (holder == kNoSlot || holder == slot) {
      add_part(tile_sums[slot % kTileWords], part);
    } else {
      add_part(forest.sums[slot], part);
    }
  }
  __syncthreads();
  if (tile_slots[thread] != kNoSlot) {
    add_part(forest.sums[tile_slots[thread]], tile_sums[thread]);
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

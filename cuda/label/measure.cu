// From labels to measurements.
//
// A large region would make every run queue for the same few addresses. So the runs of a word that
// are in one region add up first, then the lanes of a warp, then the warps of a tile, and only that
// goes to device memory.
#include "cuda/label/measure.hpp"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <array>
#include <utility>

#include "cuda/label/tiles.cuh"

namespace cudafilters::cuda {
namespace {

/// Registers limit the tiles, so fewer cells would gain nothing.
using Slots = RunCells<true>;

constexpr std::uint32_t kNoSlot = ~std::uint32_t{0};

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

__device__ PartSums no_pixels() { return {0, 0, 0, kMaxFrameSide, kMaxFrameSide, -1, -1}; }

__device__ void add(std::uint32_t& total, std::uint32_t part) { atomicAdd(&total, part); }

__device__ void add(std::uint64_t& total, std::uint32_t part) {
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

__device__ PartSums total_of_warp(const PartSums& part) {
  namespace groups = cooperative_groups;
  const auto warp = own_warp();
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
__device__ void merge_crowds(std::uint32_t& slot, PartSums& part) {
  constexpr int kLeastCrowd = 10;
  const int lane = own_word() % kWordBits;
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

/// `pixels` are any of the word that starts at (x, y).
template <class Sample>
__device__ PartSums sums_of(Word pixels, const WordLevels<Sample>& levels, int x, int y) {
  const std::uint32_t count = __popc(pixels);
  PartSums sums{x * count, y * count,
                0,         x + lowest_bit(pixels),
                y,         x + kWordBits - 1 - __clz(static_cast<int>(pixels)),
                y};
#pragma unroll
  for (int i = 0; i < kWordBits / 4; ++i) {
    const std::uint32_t bit_to_byte = (pixels >> 4 * i & 0xF) * 0x00204081 & 0x01010101;
    sums.x = __dp4a(0x03020100U + i * 0x04040404U, bit_to_byte, sums.x);
    if constexpr (sizeof(Sample) == 1) {
      sums.luma = __dp4a(levels.words[i], bit_to_byte, sums.luma);
    } else {
      sums.luma = __dp2a_lo(levels.words[2 * i], bit_to_byte, sums.luma);
      sums.luma = __dp2a_hi(levels.words[2 * i + 1], bit_to_byte, sums.luma);
    }
  }
  return sums;
}

/// A hash table without probing: a region that finds its place taken goes straight to the device.
struct TileSums {
  static constexpr int kPlaces = 64;

  __device__ void clear() {
    if (own_word() >= kPlaces) return;
    slots[own_word()] = kNoSlot;
    sums[own_word()] = no_pixels();
  }

  __device__ void add(const Forest& forest, std::uint32_t slot, const PartSums& part) {
    const std::uint32_t holder = atomicCAS(&slots[slot % kPlaces], kNoSlot, slot);
    if (holder == kNoSlot || holder == slot) {
      add_part(sums[slot % kPlaces], part);
    } else {
      add_part(forest.sums[slot], part);
    }
  }

  __device__ void publish(const Forest& forest) const {
    if (own_word() < kPlaces && slots[own_word()] != kNoSlot) {
      add_part(forest.sums[slots[own_word()]], sums[own_word()]);
    }
  }

  std::array<std::uint32_t, kPlaces> slots;
  std::array<PartSums, kPlaces> sums;
};

/// The runs of a word that are still to be measured.
class OpenRuns {
 public:
  __device__ OpenRuns(Runs word, Slots& slots) : word_(word), slots_(slots) {
    for_each_run(word, [&](int run, Word pixels) {
      if (slots[run] != kNoSlot) open_ |= pixels;
    });
  }

  [[nodiscard]] __device__ bool empty() const { return open_ == 0; }

  /// Removes those in the region of the first. Returns its slot, and their pixels.
  __device__ std::pair<std::uint32_t, Word> take_region() {
    const std::uint32_t slot = empty() ? kNoSlot : slots_[run_at(word_, lowest_bit(open_))];
    Word taken = 0;
    for (Word rest = open_; rest != 0;) {
      const Word through = rest ^ (rest - 1);
      const Word pixels = rest & (lowest_of(word_.starts & ~through) - 1);
      if (slots_[last_run(word_.starts, word_.before, through)] == slot) taken |= pixels;
      rest ^= pixels;
    }
    open_ ^= taken;
    return {slot, taken};
  }

 private:
  Runs word_;
  Slots& slots_;
  Word open_ = 0;
};

/// From a root's value to the place of its sums.
struct SlotOf {
  __device__ explicit SlotOf(const PlacedTask& task)
      : first(task.first_sum), listed(task.rule.max_regions) {}

  __device__ std::uint32_t operator()(std::uint32_t value) const {
    if (value >= kChosen) return value - kChosen;
    return value > 0 && value <= listed ? first + value - 1 : kNoSlot;
  }

  std::uint32_t first;
  std::uint32_t listed;
};

/// All threads ask together.
__device__ bool has_measured_piece(const Tile& tile) {
  const Forest& forest = tile.forest;
  const SlotOf slot_of(tile.task);
  bool found = false;
#pragma unroll 4
  for (auto [piece, end] = own_pieces(tile); piece < end; piece += kStripWords) {
    found |= slot_of(forest.values[forest.parents[piece]]) != kNoSlot;
  }
  return __syncthreads_or(static_cast<int>(found)) != 0;
}

template <class Sample>
__device__ void measure_tile(const Tile& tile, Slots& slots, TileSums& sums) {
  const int x = tile.x() + own_column();
  const int y = tile.y() + own_row();
  const Runs word = tile.words()[own_word()];
  if (word.in_tile == 0) return;
  sums.clear();
  resolve_runs(tile, word.in_tile, slots, SlotOf(tile.task));
  const WordLevels<Sample> levels = read_word<Sample>(tile.task.picture, x, y);
  __syncthreads();

  for (OpenRuns runs(word, slots); __all_sync(kAllLanes, static_cast<int>(runs.empty())) == 0;) {
    auto [slot, pixels] = runs.take_region();
    PartSums part = sums_of(pixels, levels, x, y);
    merge_crowds(slot, part);
    if (slot != kNoSlot) sums.add(tile.forest, slot, part);
  }
  __syncthreads();
  sums.publish(tile.forest);
}

__global__ void __launch_bounds__(kTileWords, kResidentTiles<true>)
    measure_tiles(const __grid_constant__ Forest forest) {
  __shared__ Slots slots;
  __shared__ TileSums sums;
  const Tile tile = own_tile(forest);
  if (!tile.exists() || !tile.task.has_room()) return;
  // Beyond the table, most tiles may have nothing to measure, and it pays to look first.
  if (tile.task.found.count > tile.task.rule.max_regions && !has_measured_piece(tile)) return;
  if (tile.task.picture.sample.bytes() == 1) {
    measure_tile<std::uint8_t>(tile, slots, sums);
  } else {
    measure_tile<std::uint16_t>(tile, slots, sums);
  }
}

}  // namespace

ForestKernel measuring_kernel() { return measure_tiles; }

}  // namespace cudafilters::cuda

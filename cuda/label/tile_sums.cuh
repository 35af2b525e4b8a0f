// How the runs of a tile add up to the sums of their regions.
//
// A large region would make every run queue for the same few addresses. So the runs of a word that
// are in one region add up first, then the lanes of a warp, then the warps of a tile, and only that
// goes to device memory.
//
// A `Part` is the sums of at most a tile. It has `none()`, `total_of_warp()`, and `add_to(other)`
// with atomics.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <array>
#include <utility>

#include "cuda/label/run_values.cuh"

namespace cudafilters::cuda {

inline constexpr std::uint32_t kNoSlot = ~std::uint32_t{0};

__device__ inline void add(std::uint32_t& total, std::uint32_t part) { atomicAdd(&total, part); }

__device__ inline void add(std::uint64_t& total, std::uint64_t part) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&total), part);
}

__device__ inline std::uint32_t warp_sum(std::uint32_t own) {
  return cooperative_groups::reduce(own_warp(), own, cooperative_groups::plus<std::uint32_t>());
}

__device__ inline int warp_least(int own) {
  return cooperative_groups::reduce(own_warp(), own, cooperative_groups::less<int>());
}

__device__ inline int warp_most(int own) {
  return cooperative_groups::reduce(own_warp(), own, cooperative_groups::greater<int>());
}

/// Where many lanes have the same slot, the first takes over the parts of the others, whose slot
/// becomes none. For a few lanes, atomics cost less.
template <class Part>
__device__ void merge_crowds(std::uint32_t& slot, Part& part) {
  constexpr int kLeastCrowd = 10;
  const int lane = own_word() % kWordBits;
  const Word peers = __match_any_sync(kAllLanes, slot);
  Word crowded =
      __ballot_sync(kAllLanes, static_cast<int>(slot != kNoSlot && __popc(peers) >= kLeastCrowd));
  while (crowded != 0) {
    const int first = lowest_bit(crowded);
    const Word crowd = __shfl_sync(kAllLanes, peers, first);
    const Part total = (peers == crowd ? part : Part::none()).total_of_warp();
    if (lane == first) {
      part = total;
    } else if (peers == crowd) {
      slot = kNoSlot;
    }
    crowded ^= crowd;
  }
}

/// The runs of a word that are still to be measured. `Slots` are `RunValues` that say where the
/// sums of each run's region lie.
template <class Slots>
class OpenRuns {
 public:
  __device__ OpenRuns(Runs word, const Slots& slots) : word_(word), slots_(slots) {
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
  const Slots& slots_;
  Word open_ = 0;
};

/// A hash table without probing: a region that finds its place taken goes straight to the device.
template <class Part>
struct TileSums {
  static constexpr int kPlaces = 64;

  /// A barrier has to follow.
  __device__ void clear() {
    if (own_word() >= kPlaces) return;
    slots[own_word()] = kNoSlot;
    sums[own_word()] = Part::none();
  }

  /// All threads call it together. `part_of(slot, pixels)` measures some pixels of the word, and
  /// `publish(slot, part)` adds to device memory.
  template <class Slots, class PartOf, class Publish>
  __device__ void measure(OpenRuns<Slots> runs, PartOf part_of, Publish publish) {
    while (__all_sync(kAllLanes, static_cast<int>(runs.empty())) == 0) {
      auto [slot, pixels] = runs.take_region();
      Part part = part_of(slot, pixels);
      merge_crowds(slot, part);
      if (slot == kNoSlot) continue;
      const std::uint32_t holder = atomicCAS(&slots[slot % kPlaces], kNoSlot, slot);
      if (holder == kNoSlot || holder == slot) {
        part.add_to(sums[slot % kPlaces]);
      } else {
        publish(slot, part);
      }
    }
    __syncthreads();
    if (own_word() < kPlaces && slots[own_word()] != kNoSlot) {
      publish(slots[own_word()], sums[own_word()]);
    }
  }

  std::array<std::uint32_t, kPlaces> slots;
  std::array<Part, kPlaces> sums;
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
__device__ inline bool needs_measuring(const Tile& tile) {
  if (!tile.exists() || !tile.task.has_room()) return false;
  if (tile.task.found.count <= tile.task.rule.max_regions) return true;
  // Beyond the table, most tiles may have nothing to measure, and it pays to look first.
  const Forest& forest = tile.forest;
  const SlotOf slot_of(tile.task);
  bool found = false;
#pragma unroll 4
  for (auto [piece, end] = own_pieces(tile); piece < end; piece += kStripWords) {
    found |= slot_of(forest.values[forest.parents[piece]]) != kNoSlot;
  }
  return __syncthreads_or(static_cast<int>(found)) != 0;
}

}  // namespace cudafilters::cuda

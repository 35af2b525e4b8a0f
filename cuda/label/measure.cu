// From labels to the measurements that every region gets.
#include "cuda/label/measure.hpp"

#include "cuda/label/tile_sums.cuh"

namespace cudafilters::cuda {
namespace {

/// A part of `RegionSums`, for which 32 bits are enough.
struct PartSums {
  __device__ static PartSums none() { return {0, 0, 0, kMaxFrameSide, kMaxFrameSide, -1, -1}; }

  [[nodiscard]] __device__ PartSums total_of_warp() const {
    return {warp_sum(x),     warp_sum(y),      warp_sum(luma),   warp_least(left),
            warp_least(top), warp_most(right), warp_most(bottom)};
  }

  template <class Sums>
  __device__ void add_to(Sums& total) const {
    add(total.x, x);
    add(total.y, y);
    add(total.luma, luma);
    atomicMin(&total.left, left);
    atomicMin(&total.top, top);
    atomicMax(&total.right, right);
    atomicMax(&total.bottom, bottom);
  }

  std::uint32_t x;
  std::uint32_t y;
  std::uint32_t luma;
  int left;
  int top;
  int right;
  int bottom;
};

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
    const std::uint32_t ones = bytes_of(pixels, i);
    sums.x = __dp4a(0x03020100U + i * 0x04040404U, ones, sums.x);
    if constexpr (sizeof(Sample) == 1) {
      sums.luma = __dp4a(levels.words[i], ones, sums.luma);
    } else {
      sums.luma = __dp2a_lo(levels.words[2 * i], ones, sums.luma);
      sums.luma = __dp2a_hi(levels.words[2 * i + 1], ones, sums.luma);
    }
  }
  return sums;
}

template <class Sample, bool ByLevel>
__device__ void measure_tile(const Tile& tile, RunCache<ByLevel>& cache, TileSums<PartSums>& sums) {
  const int x = tile.x() + own_column();
  const int y = tile.y() + own_row();
  const Runs word = tile.words()[own_word()];
  if (word.in_tile == 0) return;
  sums.clear();
  const RunValues<ByLevel, SlotOf> slots(tile, word.in_tile, cache, SlotOf(tile.task));
  const WordLevels<Sample> levels = read_word<Sample>(tile.task.picture, x, y);
  __syncthreads();
  sums.measure(
      OpenRuns(word, slots),
      [&](std::uint32_t /*slot*/, Word pixels) { return sums_of(pixels, levels, x, y); },
      [&](std::uint32_t slot, const PartSums& part) {
        part.add_to(tile.forest.measured.sums[slot]);
      });
}

template <bool ByLevel>
constexpr bool kHasAllCells = ByLevel || !kTuning.measures_masks_in_fewer_cells;

template <bool ByLevel>
__global__ void __launch_bounds__(kTileWords, kResidentTiles<kHasAllCells<ByLevel>>)
    measure_tiles(const __grid_constant__ Forest forest) {
  __shared__ RunCache<kHasAllCells<ByLevel>> cache;
  __shared__ TileSums<PartSums> sums;
  const Tile tile = own_tile(forest);
  if (!needs_measuring(tile)) return;
  if (tile.task.picture.sample.bytes() == 1) {
    measure_tile<std::uint8_t, kHasAllCells<ByLevel>>(tile, cache, sums);
  } else {
    measure_tile<std::uint16_t, kHasAllCells<ByLevel>>(tile, cache, sums);
  }
}

}  // namespace

ForestKernel measuring_kernel(bool by_level) {
  return by_level ? measure_tiles<true> : measure_tiles<false>;
}

}  // namespace cudafilters::cuda

// From labels to the sums of shapes. Each pixel counts its pairs with the four neighbours before
// it, so a tile also looks up the regions of the pixels above it and on either side.
#include <array>

#include "cuda/label/measure.hpp"
#include "cuda/label/tile_sums.cuh"

namespace cudafilters::cuda {
namespace {

/// Its positions count from the tile's corner, so that 32 bits are enough.
struct PartShape {
  __device__ static PartShape none() { return {.least_luma = 0xFFFF}; }

  [[nodiscard]] __device__ PartShape total_of_warp() const {
    return {warp_sum(area_and_y), warp_sum(x),     warp_sum(xx),           warp_sum(xy),
            warp_sum(yy),         warp_sum(pairs), warp_least(least_luma), warp_most(most_luma)};
  }

  __device__ void add_to(PartShape& total) const {
    add(total.area_and_y, area_and_y);
    add(total.x, x);
    add(total.xx, xx);
    add(total.xy, xy);
    add(total.yy, yy);
    add(total.pairs, pairs);
    atomicMin(&total.least_luma, least_luma);
    atomicMax(&total.most_luma, most_luma);
  }

  __device__ void add_to(ShapeSums& total, std::uint64_t left, std::uint64_t top) const {
    const std::uint64_t area = area_and_y & ((1U << kAreaBits) - 1);
    const std::uint64_t y = area_and_y >> kAreaBits;
    add(total.xx, xx + left * (std::uint64_t{2} * x + left * area));
    add(total.xy, xy + left * y + top * (x + left * area));
    add(total.yy, yy + top * (2 * y + top * area));
    add(total.straight_pairs, pairs & 0xFFFF);
    add(total.diagonal_pairs, pairs >> 16);
    atomicMin(&total.least_luma, least_luma);
    atomicMax(&total.most_luma, most_luma);
  }

  static constexpr int kAreaBits = 14;
  static_assert(kTilePixels < 1 << kAreaBits && kTilePixels * kTileRows <= 1 << (32 - kAreaBits));

  std::uint32_t area_and_y;
  std::uint32_t x;
  std::uint32_t xx;
  std::uint32_t xy;
  std::uint32_t yy;
  std::uint32_t pairs;  ///< The straight ones, and in the high half the diagonal ones.
  int least_luma;
  int most_luma;
};

using Slots = RunValues<true, SlotOf>;

/// The regions of a tile's pixels and of those round it.
struct Surroundings {
  /// A barrier has to follow.
  __device__ Slots read(const Tile& tile, Runs own) {
    words[own_word()] = {own.inside, own.starts, static_cast<Word>(own.before)};
    above[own_word()] = beyond(tile, own_word(), -1);
    if (own_word() < 2 * (kTileRows + 1)) {
      const int row = own_word() / 2;
      sides[own_word() % 2][row] = beyond(tile, own_word() % 2 == 0 ? -1 : kTileWidth, row - 1);
    }
    return {tile, own.in_tile, cache, SlotOf(tile.task)};
  }

  /// From the tile's corner, and at most one pixel outside.
  __device__ std::uint32_t slot_at(const Slots& slots, int x, int y) {
    if (x < 0 || x >= kTileWidth) return sides[x < 0 ? 0 : 1][y + 1];
    if (y < 0) return above[x];
    const Runs word = runs_of(y * kStripWords + x / kWordBits);
    return (word.inside >> x % kWordBits & 1) != 0 ? slots[run_at(word, x % kWordBits)] : kNoSlot;
  }

  /// Those of the word above the thread's own.
  __device__ Word pixels_above(const Slots& slots, std::uint32_t slot) {
    Word found = 0;
    if (own_row() == 0) {
#pragma unroll 8
      for (int i = 0; i < kWordBits; ++i) {
        const int bit = (i + own_lane()) % kWordBits;
        found |= Word{above[own_column() + bit] == slot} << bit;
      }
    } else {
      for_each_run(runs_of(own_word() - kStripWords), [&](int run, Word pixels) {
        if (slots[run] == slot) found |= pixels;
      });
    }
    return found;
  }

  [[nodiscard]] __device__ Runs runs_of(int index) const {
    const auto [inside, starts, before] = words[index];
    return {inside, starts, static_cast<int>(before), 0};
  }

  __device__ static std::uint32_t beyond(const Tile& near, int column, int row) {
    const auto x = static_cast<unsigned>(near.x() + column);
    const auto y = static_cast<unsigned>(near.y() + row);
    const Tile tile = near.at(static_cast<int>(x / kTileWidth), static_cast<int>(y / kTileRows));
    if (!tile.exists()) return kNoSlot;
    const Runs word = tile.word_at(x, y);
    if ((word.inside >> x % kWordBits & 1) == 0) return kNoSlot;
    return SlotOf(tile.task)(tile.forest.values[tile.forest.parents[tile.piece_at(word, x)]]);
  }

  RunCache<true> cache;
  std::array<std::array<Word, 3>, kTileWords> words;
  std::array<std::uint32_t, kTileWidth> above;
  std::array<std::array<std::uint32_t, kTileRows + 1>, 2> sides;  ///< From the row above on.
};

/// All but the pairs, for any pixels of the thread's word.
template <class Sample>
__device__ PartShape moments_of(Word pixels, const WordLevels<Sample>& levels) {
  std::uint32_t bits = 0;
  std::uint32_t squares = 0;
  // Bytes are compared as the high bytes of 16 bits, and the least is the largest of the inverse.
  std::uint32_t most = 0;
  std::uint32_t inverse = 0;
  const auto take = [&](std::uint32_t samples, std::uint32_t chosen) {
    constexpr int kShift = 16 - WordLevels<Sample>::kBits;
    most = __vimax3_u16x2(most, samples & chosen, (samples & chosen) << kShift);
    inverse = __vimax3_u16x2(inverse, ~samples & chosen, (~samples & chosen) << kShift);
  };
#pragma unroll
  for (int i = 0; i < kWordBits / 4; ++i) {
    const std::uint32_t ones = bytes_of(pixels, i);
    const auto squares_from = [](std::uint32_t bit) {
      return bit * bit | (bit + 1) * (bit + 1) << 16;
    };
    bits = __dp4a(0x03020100U + i * 0x04040404U, ones, bits);
    squares =
        __dp2a_lo(squares_from(4 * i), ones, __dp2a_hi(squares_from(4 * i + 2), ones, squares));
    if constexpr (sizeof(Sample) == 1) {
      take(levels.words[i], ones * 255);
    } else {
      take(levels.words[2 * i], __byte_perm(ones * 255, 0, 0x1100));
      take(levels.words[2 * i + 1], __byte_perm(ones * 255, 0, 0x3322));
    }
  }
  const auto level_of = [](std::uint32_t halves) {
    return static_cast<int>(max(halves & 0xFFFF, halves >> 16) >> (16 - WordLevels<Sample>::kBits));
  };
  const std::uint32_t area = __popc(pixels);
  const std::uint32_t left = own_column();
  const std::uint32_t y = own_row();
  const std::uint32_t x = bits + left * area;
  return {.area_and_y = area | y * area << PartShape::kAreaBits,
          .x = x,
          .xx = squares + left * (bits + x),
          .xy = x * y,
          .yy = y * y * area,
          .least_luma = static_cast<Sample>(~level_of(inverse)),
          .most_luma = level_of(most)};
}

template <class Sample>
__device__ void measure_tile(const Tile& tile, Surroundings& around, TileSums<PartShape>& sums) {
  const Runs word = tile.words()[own_word()];
  if (word.in_tile == 0) return;
  sums.clear();
  const Slots slots = around.read(tile, word);
  const WordLevels<Sample> levels =
      read_word<Sample>(tile.task.picture, tile.x() + own_column(), tile.y() + own_row());
  __syncthreads();
  const std::uint32_t left = around.slot_at(slots, own_column() - 1, own_row());
  const std::uint32_t upper_left = around.slot_at(slots, own_column() - 1, own_row() - 1);
  const std::uint32_t upper_right = around.slot_at(slots, own_column() + kWordBits, own_row() - 1);
  const auto part_of = [&](std::uint32_t slot, Word pixels) {
    PartShape part = moments_of(pixels, levels);
    const Word above = pixels != 0 ? around.pixels_above(slots, slot) : 0;
    const int straight =
        __popc(pixels & (pixels << 1 | Word{left == slot})) + __popc(pixels & above);
    const int diagonal = __popc(pixels & (above << 1 | Word{upper_left == slot})) +
                         __popc(pixels & (above >> 1 | Word{upper_right == slot} << 31));
    part.pairs = straight | diagonal << 16;
    return part;
  };
  sums.measure(OpenRuns(word, slots), part_of, [&](std::uint32_t slot, const PartShape& part) {
    part.add_to(tile.forest.measured.shapes[slot], tile.x(), tile.y());
  });
}

__global__ void __launch_bounds__(kTileWords)
    measure_shapes(const __grid_constant__ Forest forest) {
  __shared__ Surroundings around;
  __shared__ TileSums<PartShape> sums;
  const Tile tile = own_tile(forest);
  if (!needs_measuring(tile)) return;
  if (tile.task.picture.sample.bytes() == 1) {
    measure_tile<std::uint8_t>(tile, around, sums);
  } else {
    measure_tile<std::uint16_t>(tile, around, sums);
  }
}

}  // namespace

ForestKernel shape_kernel() { return measure_shapes; }

}  // namespace cudafilters::cuda

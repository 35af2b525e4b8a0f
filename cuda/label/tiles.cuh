// How threads lie over the pictures, and how they find their runs and pieces.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cuda/label/forest.hpp"
#include "cuda/runtime/bit_words.cuh"
#include "cuda/runtime/tuning.hpp"

namespace cudafilters::cuda {

__device__ inline int lowest_bit(Word bits) { return __ffs(static_cast<int>(bits)) - 1; }
__device__ inline Word lowest_of(Word bits) { return bits & -bits; }

/// The last run that starts at or before the pixels in `through`, which begin with the word's
/// first.
__device__ inline int last_run(Word starts, int before, Word through) {
  return before + __popc(starts & through) - 1;
}

__device__ inline int run_at(const Runs& word, int bit) {
  return last_run(word.starts, word.before, (Word{2} << bit) - 1);
}

/// Calls `visit(run, pixels)` for the runs in a word, of which the first may have begun before it.
template <class Visit>
__device__ void for_each_run(Runs word, Visit visit) {
  int run = word.before - static_cast<int>(word.inside & ~word.starts & 1);
  Word ends = word.starts & ~lowest_of(word.inside);
  for (; word.inside != 0; ends &= ends - 1) {
    const Word pixels = word.inside & (lowest_of(ends) - 1);
    word.inside ^= pixels;
    visit(run++, pixels);
  }
}

/// Runs can be neighbours only `ByLevel`; otherwise there are at most half as many as pixels.
template <bool ByLevel>
inline constexpr int kMostRuns = ByLevel ? kTilePixels : kTilePixels / 2;

/// A value for each run of a tile, in shared memory. Gaps keep full words in different banks. So
/// does shuffling each 32, with which two tiles of levels just fit 64 KB.
template <int Count>
struct RunCells {
  static constexpr int kCount = Count;
  static constexpr bool kIsPacked = kTuning.packs_run_cells;

  __device__ std::uint32_t& operator[](unsigned run) {
    return cells[kIsPacked ? run ^ run / kWordBits % kWordBits : run + run / kWordBits];
  }

  std::array<std::uint32_t, kIsPacked ? Count : Count + Count / kWordBits> cells;
};

template <bool ByLevel>
inline constexpr int kResidentTiles =
    ByLevel ? kTuning.resident_level_tiles : kTuning.resident_mask_tiles;

struct Tile {
  [[nodiscard]] __device__ bool exists() const {
    return column < tiles.width && row < tiles.height;
  }
  [[nodiscard]] __device__ int x() const { return column * kTileWidth; }
  [[nodiscard]] __device__ int y() const { return row * kTileRows; }

  [[nodiscard]] __device__ Tile at(int other_column, int other_row) const {
    return {forest, task, first_tile, tiles, other_column, other_row};
  }

  [[nodiscard]] __device__ Runs* words() const { return forest.words + index() * kTileWords; }
  [[nodiscard]] __device__ std::uint16_t* pieces_of_runs() const {
    return forest.pieces_of_runs + index() * kTilePixels;
  }

  /// From the tile's numbers to those of the batch.
  [[nodiscard]] __device__ std::uint32_t strip(std::uint32_t own) const {
    return first_tile * kTileRows + (y() + own) * tiles.width + column;
  }
  [[nodiscard]] __device__ Piece piece(Piece own) const {
    return strip(own / kTileWidth) * kTileWidth + own % kTileWidth;
  }

  /// For a pixel of this tile, by its place in the picture. Only one in a run has a piece.
  [[nodiscard]] __device__ Runs word_at(unsigned x, unsigned y) const {
    return words()[y % kTileRows * kStripWords + x % kTileWidth / kWordBits];
  }
  [[nodiscard]] __device__ Piece piece_at(const Runs& word, unsigned x) const {
    return piece(pieces_of_runs()[run_at(word, static_cast<int>(x % kWordBits))]);
  }

  [[nodiscard]] __device__ std::uint32_t& kept_in_band() const {
    return forest.kept_in_band[first_tile + row * tiles.width];
  }

  [[nodiscard]] __device__ std::size_t index() const {
    return first_tile + row * tiles.width + column;
  }

  const Forest& forest;
  PlacedTask& task;

  // The task's, copied so that they stay in registers across stores.
  std::uint32_t first_tile;
  Size tiles;

  int column;
  int row;
};

/// A block takes a tile, which in a batch of mixed sizes may not exist. The labeller's graph starts
/// after all earlier work, and changes nothing of a task but `found`. So the rest of it, and its
/// pictures, can be read before the kernel before has ended.
__device__ inline Tile early_tile(const Forest& forest, unsigned task = blockIdx.z) {
  PlacedTask& placed = forest.tasks[task];
  return {forest,
          placed,
          placed.first_tile,
          placed.tiles,
          static_cast<int>(blockIdx.x),
          static_cast<int>(blockIdx.y)};
}

__device__ inline Tile own_tile(const Forest& forest, unsigned task = blockIdx.z) {
  const Tile tile = early_tile(forest, task);
  await_previous_kernel();
  return tile;
}

/// A thread takes a word.
__device__ inline int own_word() { return static_cast<int>(threadIdx.x); }
__device__ inline int own_row() { return static_cast<int>(threadIdx.x / kStripWords); }
__device__ inline int own_lane() { return static_cast<int>(threadIdx.x % kStripWords); }
__device__ inline int own_column() { return own_lane() * kWordBits; }

__device__ inline auto own_warp() {
  return cooperative_groups::tiled_partition<kWordBits>(cooperative_groups::this_thread_block());
}

/// The threads of the caller's strip.
__device__ inline auto strip_lanes() {
  return cooperative_groups::tiled_partition<kStripWords>(cooperative_groups::this_thread_block());
}

/// The threads of a strip take its pieces in turns, from their first up to its end.
__device__ inline std::pair<Piece, Piece> own_pieces(const Tile& tile) {
  const std::uint32_t strip = tile.strip(own_row());
  const Piece first = strip * kTileWidth;
  return {first + own_lane(), first + tile.forest.pieces[strip]};
}

/// The same for long work, of which each thread gets an equal share: the first strip has all the
/// pieces that the tile's edge cuts. All threads call it together.
template <class Visit>
__device__ void share_out_pieces(const Tile& tile, Visit visit) {
  static_assert(kTileRows == kWordBits);
  const unsigned lane = threadIdx.x % kWordBits;
  const std::uint32_t in_strip = tile.forest.pieces[tile.strip(lane)];
  const std::uint32_t before = cooperative_groups::exclusive_scan(own_warp(), in_strip);
  const std::uint32_t all = __shfl_sync(kAllLanes, before + in_strip, kTileRows - 1);
  for (unsigned index = threadIdx.x; index - lane < all; index += kTileWords) {
    int strip = 0;
#pragma unroll
    for (int step = kTileRows / 2; step > 0; step /= 2) {
      if (__shfl_sync(kAllLanes, before, strip + step) <= index) strip += step;
    }
    const std::uint32_t place = index - __shfl_sync(kAllLanes, before, strip);
    if (index < all) visit(tile.strip(strip) * kTileWidth + place);
  }
}

}  // namespace cudafilters::cuda

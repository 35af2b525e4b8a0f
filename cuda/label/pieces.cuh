// From pixels to the pieces of a tile and their extents, in shared memory.
//
// Most runs touch only one run above, and link to it without an atomic. Those links are flattened,
// so that the remaining contacts meet shallow trees.
#pragma once

#include <cooperative_groups/scan.h>
#include <cub/block/block_scan.cuh>

#include <array>

#include "core/util/union_find.hpp"
#include "cuda/label/matches.cuh"

namespace cudafilters::cuda {

template <bool ByLevel>
class PieceFinder {
 public:
  using Cells = RunCells<kMostRuns<ByLevel>>;
  using Scan = cub::BlockScan<int, kTileWords, cub::BLOCK_SCAN_WARP_SCANS>;

  struct Opening {
    std::array<Runs, kTileWords> words;
    Scan::TempStorage scan;
  };

  union Shared {
    Opening opening;
    Cells cells;
  };

  __device__ PieceFinder(const Tile& tile, Shared& shared) : tile_(tile), cells_(shared.cells) {
    const WordMatches own = tile.task.levels.sample.bytes() == 1
                                ? match_word<std::uint8_t, ByLevel>(tile)
                                : match_word<std::uint16_t, ByLevel>(tile);
    word_ = {.inside = own.inside, .starts = own.inside & ~own.d_c, .before = 0, .in_tile = 0};
    Scan(shared.opening.scan).ExclusiveSum(__popc(word_.starts), word_.before, word_.in_tile);
    tile.words()[own_word()] = word_;
    shared.opening.words[own_word()] = word_;
    __syncthreads();
    above_ = shared.opening.words[max(own_word() - kStripWords, 0)];
    __syncthreads();
    contacts_ = contacts_of(own.with(own_row() > 0 ? above_.inside : 0), tile.task.rule.diagonal);
  }

  __device__ void run() {
    link_to_first_contacts();
    __syncthreads();
    for (int run = own_word(); run < word_.in_tile; run += kTileWords) flatten(cells_, run);
    __syncthreads();
    join_other_contacts();
    __syncthreads();
    const Word roots = find_roots();
    __syncthreads();
    number_pieces(roots);
    __syncthreads();
    add_extents();
    __syncthreads();
    publish();
  }

 private:
  // A root needs no link, so its cell holds this flag, its piece and its extent.
  static constexpr std::uint32_t kRoot = 1U << 30;
  static constexpr int kPieceShift = 16;
  static constexpr Extent kExtentBits = kTouchesBorder | ((1U << kPieceShift) - 1);

  [[nodiscard]] __device__ int run_above(Word through) const {
    return last_run(above_.starts, above_.before, through);
  }

  /// Removes the contacts that it uses.
  __device__ void link_to_first_contacts() {
    auto& [d_b, d_a, c_b] = contacts_;
    for_each_run(word_, [&](int run, Word pixels) {
      if (run < word_.before) return;
      const Word pixel = lowest_of(pixels & (d_a | d_b | c_b >> 1));
      const Word to_left = pixel & d_a;
      const Word straight = pixel & d_b;
      const Word to_right = pixel ^ to_left ^ straight;
      d_a ^= to_left;
      d_b ^= straight;
      c_b ^= to_right << 1;
      cells_[run] = pixel == 0 ? run : run_above((to_left | straight << 1 | to_right << 2) - 1);
    });
  }

  // One loop for the three kinds, so that a warp waits for its slowest lane only once.
  __device__ void join_other_contacts() {
    auto& [d_b, d_a, c_b] = contacts_;
    while ((d_b | d_a | c_b) != 0) {
      const Word pixel = lowest_of(d_b | d_a | c_b);
      const Word from_c = pixel & c_b;
      const Word to_a = pixel & d_a & ~from_c;
      c_b ^= from_c;
      d_a ^= to_a;
      d_b &= ~(pixel ^ from_c ^ to_a);
      const Word through = 2 * pixel - 1;
      join(cells_, last_run(word_.starts, word_.before, through ^ from_c),
           run_above(through ^ to_a));
    }
  }

  /// A bit for each run that starts in the word.
  __device__ Word find_roots() {
    Word roots = 0;
    for (int i = 0; i < __popc(word_.starts); ++i) {
      const std::uint32_t run = word_.before + i;
      if (flatten(cells_, run) == run) roots |= Word{1} << i;
    }
    return roots;
  }

  __device__ void number_pieces(Word roots) {
    const int through = cooperative_groups::inclusive_scan(strip_lanes(), __popc(roots));
    if (own_lane() == kStripWords - 1) {
      tile_.forest.pieces[tile_.strip(own_row())] = through;
    }
    for (Piece piece = own_row() * kTileWidth + through - __popc(roots); roots != 0;
         roots &= roots - 1) {
      cells_[word_.before + lowest_bit(roots)] = kRoot | piece++ << kPieceShift;
    }
  }

  /// The pixels of the word that lie on the picture's edge.
  [[nodiscard]] __device__ Word border() const {
    const Plane& plane = tile_.task.levels;
    const int x = tile_.x() + own_column();
    const int y = tile_.y() + own_row();
    if (y == 0 || y == plane.height - 1) return kAllLanes;
    const auto last = static_cast<unsigned>(plane.width - 1 - x);
    return (x == 0 ? 1 : 0) | (last < kWordBits ? Word{1} << last : 0);
  }

  __device__ void add_extents() {
    const Word on_border = border();
    for_each_run(word_, [&](int run, Word pixels) {
      const std::uint32_t cell = latest(cells_[run]);
      std::uint32_t& extent = cells_[(cell & kRoot) != 0 ? run : cell];
      atomicAdd(&extent, __popc(pixels));
      if ((pixels & on_border) != 0) atomicOr(&extent, kTouchesBorder);
    });
  }

  __device__ void publish() {
    std::uint16_t* const pieces_of_runs = tile_.pieces_of_runs();
    for (int run = own_word(); run < word_.in_tile; run += kTileWords) {
      const std::uint32_t cell = cells_[run];
      const bool is_root = (cell & kRoot) != 0;
      const Piece own = ((is_root ? cell : cells_[cell]) >> kPieceShift) % kTilePixels;
      pieces_of_runs[run] = own;
      if (!is_root) continue;
      const Piece piece = tile_.piece(own);
      tile_.forest.parents[piece] = piece;
      tile_.forest.values[piece] = cell & kExtentBits;
    }
  }

  const Tile& tile_;
  Cells& cells_;
  Runs word_{};
  Runs above_{};
  Contacts<Word> contacts_{};
};

template <bool ByLevel>
__global__ void __launch_bounds__(kTileWords, kResidentTiles<ByLevel>)
    find_pieces(const __grid_constant__ Forest forest) {
  __shared__ typename PieceFinder<ByLevel>::Shared shared;
  const Tile tile = own_tile(forest);
  if (!tile.exists()) return;
  if (tile.column == 0 && own_word() == 0) tile.kept_in_band() = 0;
  PieceFinder<ByLevel>(tile, shared).run();
}

}  // namespace cudafilters::cuda

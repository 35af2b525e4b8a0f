// From pieces to regions and their extents. A thread takes two pixels of a tile's top edge, or one
// of its left edge, so that the tiles of 4K all run at once on Hopper.
#pragma once

#include <cooperative_groups/reduce.h>

#include <array>

#include "core/label/links.hpp"
#include "core/util/union_find.hpp"
#include "cuda/label/tiles.cuh"

namespace cudafilters::cuda {

inline constexpr int kTopThreads = kTileWidth / 2;
inline constexpr int kSeamThreads = kTopThreads + kTileRows;

__device__ inline Piece piece_at(const Tile& near, unsigned x, unsigned y) {
  const Tile tile = near.at(static_cast<int>(x / kTileWidth), static_cast<int>(y / kTileRows));
  return tile.piece_at(tile.word_at(x, y), x);
}

/// Bit i is for the window in which (x + i, y) is d, for the first two. Beyond the picture nothing
/// matches.
__device__ inline Matches<Word> match_two_pixels(const PlacedTask& task, int x, int y) {
  constexpr int kNone = -1;
  const Plane plane = task.levels;
  const LabelRule rule = task.rule;
  if (rule.by_links) {
    const auto links = [&](int column) {
      return column < plane.width && y < plane.height ? plane.level(column, y) : 0;
    };
    const int both = links(x) | links(x + 1) << 8;
    return matches_of_links<Word>(
        [&](int bit) { return static_cast<Word>((both >> bit & 1) | (both >> (bit + 7) & 2)); });
  }
  std::array<std::array<int, 3>, 2> keys;
#pragma unroll
  for (int i = 0; i < 6; ++i) {
    const int column = x - 1 + i % 3;
    const int row = y - 1 + i / 3;
    const int level =
        plane.level(clamp(column, 0, plane.width - 1), clamp(row, 0, plane.height - 1));
    const bool counts = column >= 0 && column < plane.width && row >= 0 && row < plane.height;
    keys[i / 3][i % 3] =
        counts && rule.selects(level) ? level * static_cast<int>(rule.by_level) : kNone;
  }
  Matches<Word> same{};
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const auto bit = [i](int first, int second) {
      return Word{first == second && first != kNone} << i;
    };
    const int a = keys[0][i];
    const int b = keys[0][i + 1];
    const int c = keys[1][i];
    const int d = keys[1][i + 1];
    same = {same.d_c | bit(d, c), same.d_b | bit(d, b), same.d_a | bit(d, a), same.c_b | bit(c, b),
            same.c_a | bit(c, a)};
  }
  return same;
}

static __global__ void __launch_bounds__(kSeamThreads)
    join_seams(const __grid_constant__ Forest forest) {
  const Tile tile = early_tile(forest);
  const auto thread = static_cast<int>(threadIdx.x);
  const bool on_top = thread < kTopThreads;
  const int x = tile.x() + (on_top ? 2 * thread : 0);
  const int y = tile.y() + (on_top ? 0 : thread - kTopThreads);
  const Matches<Word> same = match_two_pixels(tile.task, x, y);
  Contacts<Word> contacts = contacts_of(same, tile.task.rule.diagonal);
  // Below the corner, each tile has joined its own column, and the row above may have joined both.
  const Word d_c = on_top ? 0 : same.d_c & ~(y > tile.y() ? same.d_b & same.c_a : 0);
  if (!on_top) contacts.d_b = 0;
  // Those of d exclude each other. The contacts of c are two bits up.
  Word open = (d_c | contacts.d_b | contacts.d_a | contacts.c_b << 2) & (on_top ? 0xF : 0x5);
  await_previous_kernel();

  for (; open != 0; open &= open - 1) {
    const Word contact = lowest_of(open);
    const int own = x + lowest_bit(open) % 2;
    const int from_x = contact < 4 ? own : own - 1;
    const int to_x = contact < 4 && (contacts.d_b & contact) == 0 ? own - 1 : own;
    const int to_y = (d_c & contact) != 0 ? y : y - 1;
    join(forest.parents, piece_at(tile, from_x, y), piece_at(tile, to_x, to_y));
  }
}

/// Links every piece straight to its root, which takes over its extent.
static __global__ void __launch_bounds__(kTileWords)
    gather_extents(const __grid_constant__ Forest forest) {
  namespace groups = cooperative_groups;
  const Tile tile = own_tile(forest);
  if (!tile.exists()) return;
  share_out_pieces(tile, [&](Piece piece) {
    const Extent extent = latest(forest.values[piece]);
    const Piece root = flatten(forest.parents, piece);
    if (root == piece) return;
    forest.values[piece] = 0;
    // A large region has pieces all along every seam, which would queue for its root.
    const auto peers = groups::labeled_partition(groups::coalesced_threads(), root);
    const std::uint32_t area = groups::reduce(peers, area_of(extent), groups::plus<Extent>());
    if (peers.thread_rank() == 0) atomicAdd(&forest.values[root], area);
    if (extent >= kTouchesBorder) atomicOr(&forest.values[root], kTouchesBorder);
  });
}

}  // namespace cudafilters::cuda

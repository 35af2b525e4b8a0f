// From pixels to regions and their areas.
//
// Each tile is solved in shared memory first, so that device memory sees joins only along the seams
// and one addition for each piece of a region, however many pixels that has.
#pragma once

#include <array>

#include "core/label/contacts.hpp"
#include "cuda/label/tiles.cuh"

namespace cudafilters::cuda {

struct WordMatches {
  Word inside;
  Matches<Word> same;
};

/// A warp walks down one column of words, a lane for each pixel, so that loads coalesce in any
/// format and at any alignment. Lane r keeps the ballots of row r.
template <class Reader>
__device__ WordMatches match_column(Reader level_at, const LabelRule rule, Size size) {
  constexpr int kNone = -1;
  constexpr int kRowsInFlight = 8;
  const int x = Site::tile_x() + Site::thread();
  const int top = Site::tile_y();
  const auto key_at = [&](int column, int y) {
    const int level = level_at(limit(column, 0, size.width - 1), limit(y, 0, size.height - 1));
    const bool inside = column >= 0 && column < size.width && y >= 0 && y < size.height;
    const int key = rule.by_level ? level : 0;
    return inside && rule.selects(level) ? key : kNone;
  };
  const auto same = [](int first, int second) {
    return __ballot_sync(kAllLanes, static_cast<int>(first == second && first != kNone));
  };

  WordMatches kept{};
  int a = key_at(x - 1, top - 1);
  int b = key_at(x, top - 1);
  for (int row = 0; row < kTileRows; row += kRowsInFlight) {
    std::array<std::array<int, 2>, kRowsInFlight> keys;
#pragma unroll
    for (int i = 0; i < kRowsInFlight; ++i) {
      keys[i] = {key_at(x - 1, top + row + i), key_at(x, top + row + i)};
    }
#pragma unroll
    for (int i = 0; i < kRowsInFlight; ++i) {
      const auto [c, d] = keys[i];
      const WordMatches found{same(d, d),
                              {same(d, c), same(d, b), same(d, a), same(c, b), same(c, a)}};
      if (Site::thread() % kWordBits == row + i) kept = found;
      a = c;
      b = d;
    }
  }
  return kept;
}

/// Removes the joins that reach into another tile, and returns them.
__device__ inline Joins take_seam_joins(Joins& joins) {
  const Word upward = Site::thread() < kTileColumns ? kAllLanes : 0;
  const Word leftward = Site::thread() % kTileColumns == 0 ? 1 : 0;
  const Joins seam{joins.d_c & leftward, joins.d_b & upward, joins.d_a & (upward | leftward),
                   joins.c_b & (upward | leftward)};
  joins = {joins.d_c ^ seam.d_c, joins.d_b ^ seam.d_b, joins.d_a ^ seam.d_a, joins.c_b ^ seam.c_b};
  return seam;
}

/// The pixels of the thread's word that lie on the picture's edge.
__device__ inline Word border_of(const Site& site) {
  if (Site::y() == 0 || Site::y() == site.size.height - 1) return kAllLanes;
  const auto last = static_cast<unsigned>(site.size.width - 1 - Site::x());
  return (Site::x() == 0 ? 1 : 0) | (last < kWordBits ? Word{1} << last : 0);
}

__device__ inline void add_extent(Extent& total, Extent part) {
  atomicAdd(&total, area_of(part));
  if (part >= kTouchesBorder) atomicOr(&total, kTouchesBorder);
}

/// Writes out a tile whose nodes link straight to their roots. The cell of a root, which needs no
/// link, collects its extent.
__device__ inline void publish_tile(const Forest& forest, const Site& site, NodeCells cells,
                                    Segments segments, Word roots) {
  const Node first = Site::thread() * kWordBits;
  const Node published = site.word() * kWordBits;
  for_each_bit(roots, [&](int rank) { cells[first + rank] = 0; });
  __syncthreads();

  const Word border = border_of(site);
  for (int rank = 0; segments.starts != 0; ++rank) {
    const Word pixels = take_segment(segments);
    const Node root = (roots >> rank & 1) != 0 ? first + rank : cells[first + rank];
    add_extent(cells[root], __popc(pixels) | ((pixels & border) != 0 ? kTouchesBorder : 0));
    forest.parents[published + rank] = site.word(root / kWordBits) * kWordBits + root % kWordBits;
  }
  __syncthreads();
  for_each_bit(roots, [&](int rank) { forest.values[published + rank] = cells[first + rank]; });
}

static __global__ void __launch_bounds__(kTileWords)
    join_tiles(const __grid_constant__ Forest forest) {
  __shared__ std::array<Segments, kTileWords> tile_segments;
  __shared__ std::array<Joins, kTileWords> tile_joins;
  __shared__ std::array<Node, std::size_t{kTileWords} * kWordBits> tile_parents;
  const Site site(forest);
  if (!site.has_tile()) return;
  const int thread = Site::thread();

  site.task.levels.visit([&](auto level_at) {
    const auto [inside, same] = match_column(level_at, site.task.rule, site.size);
    const Contacts<Word> contacts = contacts_of(same, site.task.rule.diagonal);
    const int owner = thread % kWordBits * kTileColumns + thread / kWordBits;
    tile_segments[owner] = {inside, inside & ~(same.d_c & ~1U)};
    tile_joins[owner] = {same.d_c & 1, contacts.d_b, contacts.d_a, contacts.c_b};
  });
  __syncthreads();

  const UnionFind tile{tile_segments.data(), kTileColumns, {tile_parents.data(), kTileWords}};
  const Segments segments = tile_segments[thread];
  const Node first = thread * kWordBits;
  const Node end = first + __popc(segments.starts);
  for (Node node = first; node < end; ++node) tile.parents[node] = node;
  __syncthreads();

  Joins joins = tile_joins[thread];
  const Joins seam_joins = take_seam_joins(joins);
  tile.join_all(thread, joins);
  __syncthreads();

  Word roots = 0;
  for (Node node = first; node < end; ++node) {
    if (tile.flatten(node) == node) roots |= Word{1} << (node - first);
  }
  __syncthreads();

  publish_tile(forest, site, tile.parents, segments, roots);
  if (!site.has_word()) return;
  forest.segments[site.word()] = segments;
  forest.seam_joins[site.word()] = seam_joins;
  forest.roots[site.word()] = roots;
}

__device__ inline UnionFind across_tiles(const Forest& forest, const Site& site) {
  return {forest.segments, site.task.words_per_row, forest.parents};
}

struct JoinSeams {
  __device__ void operator()(const Forest& forest, const Site& site) const {
    const Joins joins = forest.seam_joins[site.word()];
    across_tiles(forest, site).join_all(site.word(), joins);
  }
};

/// Afterwards any node is at most two links from its root: one to a tile's root, and one more.
struct GatherExtents {
  __device__ void operator()(const Forest& forest, const Site& site) const {
    Word roots = forest.roots[site.word()];
    for_each_bit(roots, [&](int rank) {
      const Node node = site.word() * kWordBits + rank;
      const Node root = across_tiles(forest, site).flatten(node);
      if (root == node) return;
      add_extent(forest.values[root], forest.values[node]);
      roots ^= Word{1} << rank;
    });
    forest.roots[site.word()] = roots;
  }
};

}  // namespace cudafilters::cuda

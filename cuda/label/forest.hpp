// The labeller's state on the device, for all pictures of a batch.
//
// A word is 32 pixels of a row, and a segment is a run of touching pixels within one word. The
// segment of rank r in word w is node 32 w + r, so nodes are in raster order. A node links only to
// an earlier one. A region's root is therefore its first segment whatever the order of the threads,
// and its label is a count of the roots before it.
#pragma once

#include <cstdint>

#include "core/label/regions.hpp"
#include "core/label/task.hpp"

namespace cudafilters::cuda {

using Word = std::uint32_t;
using Node = std::uint32_t;

inline constexpr int kWordBits = 32;

struct alignas(8) Segments {
  Word inside;
  Word starts;
};

/// The joins that a word owes, named as in `Contacts`. Of `d_c` only the first bit is one.
struct alignas(16) Joins {
  Word d_c;
  Word d_b;
  Word d_a;
  Word c_b;
};

/// A value for each node. Those of one rank lie together, since most words have few segments.
struct NodeCells {
  std::uint32_t* cells;
  std::uint32_t words;

  CF_PORTABLE std::uint32_t& operator[](Node node) const {
    return cells[node % kWordBits * words + node / kWordBits];
  }
};

/// A task, and its share of the batch's arrays.
struct PlacedTask : LabelTask {
  std::uint32_t first_word = 0;
  int words_per_row = 0;
  std::uint32_t largest_area = 0;

  // Known once the regions have been counted.
  std::uint32_t first_sum = 0;
  std::uint32_t first_unlisted = 0;
};

/// What the host has to know of a task's kept regions to size their tables.
struct Tally {
  std::uint32_t count;
  std::uint32_t largest_area;
};

/// Regions beyond the table, of which the largest are still to be measured.
struct Unlisted {
  std::uint32_t* areas;
  Node* roots;
};

/// Marks a region that is measured for its size. The other bits are its place among the sums.
inline constexpr std::uint32_t kChosen = std::uint32_t{1} << 31;

struct Forest {
  PlacedTask* tasks = nullptr;

  // For each word.
  Segments* segments = nullptr;
  Joins* seam_joins = nullptr;
  Word* roots = nullptr;                 ///< By rank: those of its tile, and later the true ones.
  std::uint32_t* kept_before = nullptr;  ///< Kept regions that start earlier. One more: all.

  NodeCells parents{};

  /// First the `Extent` of each root. Then its label or `kChosen` mark, and at last every node's.
  NodeCells values{};

  RegionSums* sums = nullptr;
};

}  // namespace cudafilters::cuda

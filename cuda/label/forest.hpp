// The labeller's state on the device, for all pictures of a batch.
//
// A picture is cut into tiles. A row of a tile is a strip, and a word is 32 pixels of a strip.
// A run is a row of touching pixels within a strip, and a piece is a region within a tile.
//
// The piece that is the nth to start in strip s has number 256 s + n, so pieces are in raster
// order. A piece links only to an earlier one. A region's root is therefore its first piece
// whatever the order of the threads, and its label is a count of the roots before it.
#pragma once

#include <cstdint>

#include "core/label/regions.hpp"
#include "core/label/task.hpp"

namespace cudafilters::cuda {

using Word = std::uint32_t;
using Piece = std::uint32_t;

inline constexpr int kWordBits = 32;
inline constexpr int kTileWidth = kLabelTile.width;
inline constexpr int kTileRows = kLabelTile.height;
inline constexpr int kTilePixels = kTileWidth * kTileRows;
inline constexpr int kStripWords = kTileWidth / kWordBits;
inline constexpr int kTileWords = kStripWords * kTileRows;

/// The runs of a word. A tile numbers its runs in raster order.
struct alignas(16) Runs {
  Word inside;
  Word starts;
  int before;   ///< How many start in the tile's earlier words.
  int in_tile;  ///< And in all of them.
};

/// Regions beyond the table, of which the largest are still to be measured.
struct Unlisted {
  std::uint32_t* areas = nullptr;
  Piece* roots = nullptr;
};

/// A task with packed planes, and its share of the batch's arrays.
struct PlacedTask {
  /// Otherwise its regions are counted, but neither numbered nor measured.
  [[nodiscard]] CF_PORTABLE bool has_room() const { return found.count <= room; }

  Plane levels;
  Plane picture;
  LabelRule rule;
  std::uint32_t first_tile = 0;
  Size tiles;

  std::uint32_t room = 0;  ///< For regions, in the forest's two lists together.
  std::uint32_t first_sum = 0;
  std::uint32_t first_unlisted = 0;

  RegionCount found = {};  ///< Written on the device.
};

/// Marks a region that is measured for its size. The other bits are its place among the sums.
inline constexpr std::uint32_t kChosen = std::uint32_t{1} << 31;

struct SumTables {
  CF_PORTABLE void start(std::uint32_t slot, std::uint32_t label, std::uint32_t area) const {
    sums[slot] = {.label = label, .area = area};
    if (shapes != nullptr) shapes[slot] = {};
  }

  RegionSums* sums = nullptr;
  ShapeSums* shapes = nullptr;  ///< Null unless a task measures them.
};

struct Forest {
  PlacedTask* tasks = nullptr;

  // Tile by tile.
  Runs* words = nullptr;
  std::uint16_t* pieces_of_runs = nullptr;  ///< Numbered as if the tile were the whole batch.

  // For each strip.
  std::uint32_t* pieces = nullptr;  ///< How many start in it.
  std::uint32_t* kept = nullptr;    ///< How many regions that are kept.

  /// The same for each row of tiles, at the index of its first.
  std::uint32_t* kept_in_band = nullptr;

  // For each piece.
  Piece* parents = nullptr;

  /// First its `Extent`, which the root then takes over. At last a root's label or `kChosen` mark.
  std::uint32_t* values = nullptr;

  SumTables measured = {};
  Unlisted unlisted = {};
};

}  // namespace cudafilters::cuda

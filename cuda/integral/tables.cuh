// Summed-area tables in three launches: the sums along the rows and columns of each tile, a scan of
// those down the frame, and one write of every cell.
//
// A warp takes a tile of 32 rows and never waits for another. A lane has the columns of one 16-byte
// store. `blockIdx.z` chooses the table, so that both share the launches.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <array>

#include "core/integral/tables.hpp"
#include "core/luma.hpp"
#include "cuda/executor.cuh"

namespace cudafilters::cuda {

inline constexpr int kBandRows = kWarpSize;
inline constexpr int kTableWarps = 4;
inline constexpr int kLaneBytes = 16;

/// A table and its carries, all with cells of one type.
struct TableWork {
  [[nodiscard]] CF_PORTABLE int tile_width() const {
    return kWarpSize * kLaneBytes / table.sample.bytes;
  }
  [[nodiscard]] CF_PORTABLE int tiles() const { return ceil_div(table.width, tile_width()); }
  [[nodiscard]] CF_PORTABLE int bands() const { return ceil_div(table.height, kBandRows); }

  Plane table;
  bool squared = false;

  /// For each band: the sum of each column, and then of each tile. The scan turns them into the
  /// totals of the bands above.
  Plane down;

  /// For each column of tiles: the sum of each row.
  Plane across;
};

struct TableLaunch {
  Luma source;
  std::array<TableWork, 2> work;
};

template <class Total>
class TableTile {
 public:
  __device__ explicit TableTile(const TableWork& work) : work_(work) {}

  template <class Reader>
  __device__ void sum(Reader luma_at) const {
    Cells columns{};
    Total own_row = 0;
#pragma unroll 8
    for (int row = 0; row < kBandRows; ++row) {
      const Cells terms = read(luma_at, row);
      Total part = 0;
#pragma unroll
      for (int i = 0; i < kColumns; ++i) {
        columns[i] += terms[i];
        part += terms[i];
      }
      const Total total = warp_sum(part);
      if (lane() == row) own_row = total;
    }
    work_.down.template row<Cells>(band())[x() / kColumns] = columns;
    work_.across.template row<Total>(tile())[top() + lane()] = own_row;
    const Total total = warp_sum(own_row);
    if (lane() == 0) tile_totals()[tile()] = total;
  }

  template <class Reader>
  __device__ void write(Reader luma_at) const {
    Total corner = 0;
    for (int i = lane(); i < tile(); i += kWarpSize) corner += tile_totals()[i];
    Total left_of_own_row = 0;
#pragma unroll 8
    for (int i = 0; i < tile(); ++i) {
      left_of_own_row += work_.across.template row<Total>(i)[top() + lane()];
    }

    Cells cells{};
    add_scanned(cells, work_.down.template row<Cells>(band())[x() / kColumns], warp_sum(corner));
    for (int first = 0; first < kBandRows; first += kRowsInFlight) {
      // All loads come first, so that none waits for a store that might alias it.
      std::array<Cells, kRowsInFlight> terms;
#pragma unroll
      for (int i = 0; i < kRowsInFlight; ++i) terms[i] = read(luma_at, first + i);
#pragma unroll
      for (int i = 0; i < kRowsInFlight; ++i) {
        add_scanned(cells, terms[i], warp().shfl(left_of_own_row, first + i));
        store(cells, top() + first + i);
      }
    }
  }

  [[nodiscard]] __device__ static int tile() {
    return static_cast<int>(blockIdx.x * kTableWarps + threadIdx.x / kWarpSize);
  }

 private:
  static constexpr int kColumns = kLaneBytes / sizeof(Total);
  static constexpr int kRowsInFlight = 4;

  struct alignas(kLaneBytes) Cells : std::array<Total, kColumns> {};

  [[nodiscard]] __device__ static int lane() { return static_cast<int>(threadIdx.x % kWarpSize); }
  [[nodiscard]] __device__ static int band() { return static_cast<int>(blockIdx.y); }
  [[nodiscard]] __device__ static int top() { return band() * kBandRows; }
  [[nodiscard]] __device__ static int x() { return (tile() * kWarpSize + lane()) * kColumns; }

  [[nodiscard]] __device__ static auto warp() {
    return cooperative_groups::tiled_partition<kWarpSize>(cooperative_groups::this_thread_block());
  }

  [[nodiscard]] __device__ static Total warp_sum(Total part) {
    return cooperative_groups::reduce(warp(), part, cooperative_groups::plus<Total>());
  }

  /// Adds the running total of a row of the tile, which starts from `left`.
  __device__ static void add_scanned(Cells& cells, Cells terms, Total left) {
#pragma unroll
    for (int i = 1; i < kColumns; ++i) terms[i] += terms[i - 1];
    const Total own = terms[kColumns - 1];
    left += cooperative_groups::inclusive_scan(warp(), own) - own;
#pragma unroll
    for (int i = 0; i < kColumns; ++i) cells[i] += left + terms[i];
  }

  __device__ void store(Cells cells, int y) const {
    const Plane& table = work_.table;
#pragma unroll
    for (int i = 0; i < kColumns; ++i) cells[i] = x() + i < table.width ? cells[i] : 0;
    if (x() * table.sample.bytes < static_cast<int>(table.stride) && y < table.height) {
      table.row<Cells>(y)[x() / kColumns] = cells;
    }
  }

  [[nodiscard]] __device__ Total* tile_totals() const {
    return work_.down.template row<Total>(band()) + work_.tiles() * kWarpSize * kColumns;
  }

  /// What a cell adds to the table: the pixel above and left of it, if there is one.
  template <class Reader>
  [[nodiscard]] __device__ Cells read(Reader luma_at, int row) const {
    const int y = top() + row - 1;
    const bool has_row = y >= 0 && y < work_.table.height - 1;
    Cells terms;
#pragma unroll
    for (int i = 0; i < kColumns; ++i) {
      const int column = x() + i - 1;
      const bool inside = has_row && column >= 0 && column < work_.table.width - 1;
      const std::uint32_t level = inside ? luma_at(column, y) : 0;
      terms[i] = work_.squared ? level * level : level;
    }
    return terms;
  }

  const TableWork& work_;
};

template <bool Writes>
__global__ void __launch_bounds__(kTableWarps* kWarpSize)
    pass_over_tiles(const __grid_constant__ TableLaunch launch) {
  const TableWork& work = launch.work[blockIdx.z];
  with_total_type(work.table, [&](auto type) {
    const TableTile<decltype(type)> tile(work);
    if (tile.tile() >= work.tiles()) return;
    launch.source.visit([&](auto luma_at) {
      if constexpr (Writes) {
        tile.write(luma_at);
      } else {
        tile.sum(luma_at);
      }
    });
  });
}

/// A cell is a column of `down`, in the table of its row.
struct ScanBands {
  std::array<TableWork, 2> work;

  template <class Total>
  __device__ static void scan(const Plane& down, int x) {
    constexpr int kBandsInFlight = 16;
    Total above = 0;
    for (int first = 0; first < down.height; first += kBandsInFlight) {
      std::array<Total, kBandsInFlight> sums;
#pragma unroll
      for (int i = 0; i < kBandsInFlight; ++i) {
        sums[i] = first + i < down.height ? down.row<Total>(first + i)[x] : 0;
      }
#pragma unroll
      for (int i = 0; i < kBandsInFlight; ++i) {
        if (first + i < down.height) down.row<Total>(first + i)[x] = above;
        above += sums[i];
      }
    }
  }

  __device__ void operator()(int x, int table) const {
    const Plane& down = work[table].down;
    if (x < down.width) with_total_type(down, [&](auto type) { scan<decltype(type)>(down, x); });
  }
};

}  // namespace cudafilters::cuda

// The rows of a block as vectors; see core/denoise/stack_filter.hpp.
//
// They are the compiler's own vectors, because Highway has none of eight floats on every processor.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "core/denoise/stack.hpp"

namespace cudafilters::cpu {

template <class T>
using Eight [[gnu::vector_size(kDctSide * sizeof(T))]] = T;

/// Without that alignment, code for AVX would assume more than code for no instruction set gives.
struct alignas(sizeof(Eight<float>)) BlockRow {
  BlockRow() = default;
  explicit BlockRow(float value) : lanes(value - Eight<float>{}) {}
  explicit BlockRow(const Eight<float>& values) : lanes(values) {}

  BlockRow operator+(const BlockRow& other) const { return BlockRow(lanes + other.lanes); }
  BlockRow operator-(const BlockRow& other) const { return BlockRow(lanes - other.lanes); }
  BlockRow operator*(const BlockRow& other) const { return BlockRow(lanes * other.lanes); }
  BlockRow operator/(const BlockRow& other) const { return BlockRow(lanes / other.lanes); }

  Eight<float> lanes;
};

struct BlockLanes {
  using Row = BlockRow;

  static bool is_first() { return true; }

  static Row load(const float* values) {
    Row row;
    std::memcpy(&row.lanes, values, sizeof(row.lanes));
    return row;
  }

  static Row load(const std::uint16_t* levels) {
    Eight<std::int32_t> wide;
    for (int i = 0; i < kDctSide; ++i) wide[i] = levels[i];
    return Row(__builtin_convertvector(wide, Eight<float>));
  }

  /// In the order of the GPU's shuffles.
  static float sum(const Row& row) {
    const Eight<float>& at = row.lanes;
    return ((at[0] + at[4]) + (at[2] + at[6])) + ((at[1] + at[5]) + (at[3] + at[7]));
  }

  static Row greater(const Row& first, const Row& second) {
    return Row(first.lanes > second.lanes ? first.lanes : second.lanes);
  }

  /// 1 or 0.
  static Row is_below(const Row& value, const Row& limit) {
    return Row(value.lanes < limit.lanes ? Row(1.0F).lanes : Eight<float>{});
  }

  static Row without_first(const Row& row) {
    Row rest = row;
    rest.lanes[0] = 0;
    return rest;
  }
};

inline DctRow<BlockRow> transposed(const DctRow<BlockRow>& rows) {
  DctRow<BlockRow> block = rows;
  // Three perfect shuffles of the 64 values swap the three bits of the row and of the column.
  for (int round = 0; round < 3; ++round) {
    DctRow<BlockRow> next;
    for (std::size_t i = 0; i < kDctSide / 2; ++i) {
      const Eight<float>& upper = block[i].lanes;
      const Eight<float>& lower = block[i + kDctSide / 2].lanes;
      next[2 * i].lanes = __builtin_shufflevector(upper, lower, 0, 8, 1, 9, 2, 10, 3, 11);
      next[2 * i + 1].lanes = __builtin_shufflevector(upper, lower, 4, 12, 5, 13, 6, 14, 7, 15);
    }
    block = next;
  }
  return block;
}

}  // namespace cudafilters::cpu

// Summed-area tables: cell (x, y) holds the total of the pixels left of column x and above row y.
#pragma once

#include <cstdint>
#include <limits>

#include "core/image/image.hpp"

namespace cudafilters {

/// Rows start at a multiple of this, a GPU's cache line, and their padding is filled with zeros.
inline constexpr int kTableAlignment = 128;

struct Tables {
  Plane sums;
  Plane squares;  ///< May be empty.
};

/// Tables for a frame, without memory yet, whose cells can hold the total of any `pixels` pixels.
/// Larger totals wrap round, which leaves the difference of two cells right.
inline Tables tables_for(Size frame, SampleType sample, std::uint64_t pixels) {
  const auto table = [&](std::uint64_t largest_term) {
    const bool fits = largest_term * pixels <= std::numeric_limits<std::uint32_t>::max();
    Plane plane{.width = frame.width + 1,
                .height = frame.height + 1,
                .sample = fits ? kUint32Sample : kUint64Sample};
    plane.stride = round_up(plane.row_bytes(), kTableAlignment);
    return plane;
  };
  const std::uint64_t top = sample.max_level();
  return {table(top), table(top * top)};
}

inline Tables float_tables_for(Size frame) {
  const Plane table = aligned_plane({frame.width + 1, frame.height + 1}, kDoubleSample);
  return {table, table};
}

/// Calls `function` with a value of the type of a table's cells.
template <class Function>
CF_PORTABLE void with_total_type(const Plane& table, const Function& function) {
  if (table.sample.type == DataType::Uint64) {
    function(std::uint64_t{});
  } else {
    function(std::uint32_t{});
  }
}

}  // namespace cudafilters

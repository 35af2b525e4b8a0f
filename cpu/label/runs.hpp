// From levels to runs of pixels and the joins between them, 64 pixels at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/label/contacts.hpp"
#include "core/label/task.hpp"

namespace cudafilters::cpu {

inline constexpr int kWordBits = 64;

/// A row has one bit more than pixels, so that every run has an end.
inline int words_in_row(int width) { return width / kWordBits + 1; }

struct PixelWord {
  std::uint64_t begins;  ///< The first pixel of each run.
  std::uint64_t ends;    ///< The pixel after its last.
  Contacts<std::uint64_t> contacts;
};

struct Run {
  std::uint16_t begin;
  std::uint16_t end;
};

/// Runs are numbered in raster order. Joining links a run to an earlier one of its region, so the
/// run that still links to itself is the region's first.
struct RunForest {
  int words_per_row = 0;
  PixelWord* words = nullptr;
  std::uint32_t* first_run = nullptr;  ///< For each row, and one more for the total.
  Run* runs = nullptr;
  std::uint32_t* links = nullptr;

  [[nodiscard]] std::span<PixelWord> row(int y) const {
    return {words + std::ptrdiff_t{y} * words_per_row, static_cast<std::size_t>(words_per_row)};
  }
};

/// Fills in the words of the rows from `begin` up to `end`, and leaves the number of runs of row y
/// in `first_run[y + 1]`.
void scan_rows(const LabelTask& task, const RunForest& forest, int begin, int end);

/// Lists the runs of these rows and joins them. Other rows are not touched.
void link_rows(const RunForest& forest, int begin, int end);

/// Joins row `y` with the one above, when the two were linked apart.
void link_seam(const RunForest& forest, int y);

}  // namespace cudafilters::cpu

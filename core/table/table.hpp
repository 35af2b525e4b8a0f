#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/table/row_file.hpp"

namespace cudafilters {

/// A file of rows: JSON Lines if its name ends in `.jsonl` or `.ndjson`, otherwise CSV.
/// The text is the same in every locale.
class TableFile {
 public:
  struct Signed {
    std::int64_t value;
  };

  /// The first alternative is a missing value. Text is UTF-8.
  using Cell = std::variant<std::monostate, std::uint64_t, double, Signed, std::string>;

  TableFile(const std::string& path, std::vector<std::string_view> columns);

  /// Puts a table without rows in the place of the previous one.
  void begin();
  void append(std::span<const Cell> row);
  void append(std::initializer_list<Cell> row) { append(std::span(row)); }
  void flush() { file_.flush(); }

 private:
  void append_cell(const Cell& cell);

  RowFile file_;
  std::vector<std::string_view> columns_;
  bool json_;
  std::string line_;
};

}  // namespace cudafilters

#pragma once

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cudafilters {

/// A file of numeric rows: JSON Lines if its name ends in `.jsonl`, otherwise CSV.
/// The text is the same in every locale. Failures throw, and name the file.
class TableFile {
 public:
  /// The first alternative is a missing value.
  using Cell = std::variant<std::monostate, std::uint64_t, double>;

  TableFile(std::string path, std::vector<std::string_view> columns);

  void append(std::initializer_list<Cell> row);
  void flush();

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  void append_cell(const Cell& cell);
  void write_line();
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::vector<std::string_view> columns_;
  bool json_;
  std::unique_ptr<std::FILE, Close> file_;
  std::string line_;
};

}  // namespace cudafilters

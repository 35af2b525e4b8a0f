#include "core/label/table.hpp"

#include <array>
#include <cerrno>
#include <charconv>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace cudafilters {
namespace {

std::string last_failure() { return std::generic_category().message(errno); }

template <class Number, class... Style>
std::string to_text(Number number, Style... style) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number, style...).ptr};
}

}  // namespace

TableFile::TableFile(std::string path, std::vector<std::string_view> columns)
    : path_(std::move(path)),
      columns_(std::move(columns)),
      json_(path_.ends_with(".jsonl")),
      file_(std::fopen(path_.c_str(), "we")) {
  if (!file_) {
    throw Error(Error::Kind::OpenFile, "Cannot open \"", path_, "\" for writing: ", last_failure(),
                ". Check the folder and its permissions.");
  }
  if (json_) return;
  for (const std::string_view column : columns_) line_.append(line_.empty() ? "" : ",") += column;
  write_line();
}

void TableFile::append(std::initializer_list<Cell> row) {
  line_.clear();
  if (json_) line_ += '{';
  auto column = columns_.begin();
  for (const Cell& cell : row) {
    if (column != columns_.begin()) line_ += ',';
    if (json_) line_.append("\"").append(*column).append("\":");
    append_cell(cell);
    ++column;
  }
  if (json_) line_ += '}';
  write_line();
}

void TableFile::flush() {
  if (std::fflush(file_.get()) != 0) fail_to_write();
}

void TableFile::append_cell(const Cell& cell) {
  if (const auto* whole = std::get_if<std::uint64_t>(&cell)) {
    line_ += to_text(*whole);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    // Always with a point, so that readers give the column one type.
    const std::string text = to_text(*real, std::chars_format::fixed);
    line_.append(text).append(text.find('.') == std::string::npos ? ".0" : "");
  } else if (json_) {
    line_ += "null";
  }
}

void TableFile::write_line() {
  line_ += '\n';
  if (std::fputs(line_.c_str(), file_.get()) == EOF) fail_to_write();
}

void TableFile::fail_to_write() const {
  throw Error(Error::Kind::WriteFile, "Cannot write to \"", path_, "\": ", last_failure(),
              ". The table is incomplete; free some space or choose another place.");
}

}  // namespace cudafilters

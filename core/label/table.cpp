#include "core/label/table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <locale>
#include <utility>

namespace cudafilters {
namespace {

bool names_json_lines(std::string path) {
  std::ranges::transform(path, path.begin(),
                         [](char letter) { return std::tolower(letter, std::locale::classic()); });
  return path.ends_with(".jsonl") || path.ends_with(".ndjson");
}

template <class Number, class... Style>
std::string to_text(Number number, Style... style) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number, style...).ptr};
}

}  // namespace

TableFile::TableFile(const std::string& path, std::vector<std::string_view> columns)
    : file_(path), columns_(std::move(columns)), json_(names_json_lines(path)) {}

void TableFile::begin() {
  file_.replace();
  if (json_) return;
  line_.clear();
  for (const std::string_view column : columns_) line_.append(line_.empty() ? "" : ",") += column;
  file_.append(line_ += '\n');
  file_.flush();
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
  file_.append(line_ += '\n');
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

}  // namespace cudafilters

#include "core/table/table.hpp"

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

bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' '; }

std::string as_json(const std::string& text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (is_control(letter)) {
      quoted.append(letter < 0x10 ? "\\u000" : "\\u00").append(to_text(int{letter}, 16));
    } else {
      quoted.append(letter == '"' || letter == '\\' ? "\\" : "") += letter;
    }
  }
  return quoted + '"';
}

/// A row stays one line, and no spreadsheet takes the cell for a formula.
std::string as_csv(std::string text) {
  std::ranges::replace_if(text, is_control, ' ');
  if (text.find_first_of("=+-@") == text.find_first_not_of(' ') && !text.empty()) {
    text.insert(text.begin(), '\'');
  }
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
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

void TableFile::append(std::span<const Cell> row) {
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
    const std::string digits = to_text(*real, std::chars_format::fixed);
    line_.append(digits).append(digits.find('.') == std::string::npos ? ".0" : "");
  } else if (const auto* number = std::get_if<Signed>(&cell)) {
    line_ += to_text(number->value);
  } else if (const auto* text = std::get_if<std::string>(&cell)) {
    line_ += json_ ? as_json(*text) : as_csv(*text);
  } else if (json_) {
    line_ += "null";
  }
}

}  // namespace cudafilters

#include "core/dct/tables.hpp"

#include <algorithm>
#include <cmath>

#include "core/util/error.hpp"

namespace cudafilters {
namespace {

constexpr int kMaxStep = 32767;

// ITU-T T.81, tables K.1 and K.2.
// clang-format off
constexpr QuantTable kAnnexLuma{{
    {16, 11, 10, 16,  24,  40,  51,  61},
    {12, 12, 14, 19,  26,  58,  60,  55},
    {14, 13, 16, 24,  40,  57,  69,  56},
    {14, 17, 22, 29,  51,  87,  80,  62},
    {18, 22, 37, 56,  68, 109, 103,  77},
    {24, 35, 55, 64,  81, 104, 113,  92},
    {49, 64, 78, 87, 103, 121, 120, 101},
    {72, 92, 95, 98, 112, 100, 103,  99}}};
constexpr QuantTable kAnnexChroma{{
    {17, 18, 24, 47, 99, 99, 99, 99},
    {18, 21, 26, 66, 99, 99, 99, 99},
    {24, 26, 56, 99, 99, 99, 99, 99},
    {47, 66, 99, 99, 99, 99, 99, 99},
    {99, 99, 99, 99, 99, 99, 99, 99},
    {99, 99, 99, 99, 99, 99, 99, 99},
    {99, 99, 99, 99, 99, 99, 99, 99},
    {99, 99, 99, 99, 99, 99, 99, 99}}};
// clang-format on

QuantTable scaled(QuantTable table, int quality) {
  const int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
  for (DctRow<int>& row : table) {
    for (int& step : row) step = std::clamp((step * percent + 50) / 100, 1, 255);
  }
  return table;
}

}  // namespace

QuantTables jpeg_tables(int quality) {
  return {scaled(kAnnexLuma, quality), scaled(kAnnexChroma, quality)};
}

QuantTables custom_tables(std::span<const double> steps) {
  if (steps.size() != kDctArea) {
    throw Error(Error::Kind::Settings, "The table has ", steps.size(), " numbers. Give ", kDctArea,
                ", row by row.");
  }
  QuantTable table{};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] != std::floor(steps[i]) || steps[i] < 1 || steps[i] > kMaxStep) {
      throw Error(Error::Kind::Settings, "Number ", i + 1, " of the table is ", steps[i],
                  ". Give whole numbers from 1 to ", kMaxStep, ".");
    }
    table[i / kDctSide][i % kDctSide] = static_cast<int>(steps[i]);
  }
  return {table, table};
}

}  // namespace cudafilters

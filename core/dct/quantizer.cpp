#include "core/dct/quantizer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.hpp"

namespace cudafilters {
namespace {

constexpr int kMaxStep = 32767;

// ITU-T T.81, tables K.1 and K.2.
// clang-format off
constexpr QuantTable kAnnexLuma{
    16, 11, 10, 16,  24,  40,  51,  61,
    12, 12, 14, 19,  26,  58,  60,  55,
    14, 13, 16, 24,  40,  57,  69,  56,
    14, 17, 22, 29,  51,  87,  80,  62,
    18, 22, 37, 56,  68, 109, 103,  77,
    24, 35, 55, 64,  81, 104, 113,  92,
    49, 64, 78, 87, 103, 121, 120, 101,
    72, 92, 95, 98, 112, 100, 103,  99};
constexpr QuantTable kAnnexChroma{
    17, 18, 24, 47, 99, 99, 99, 99,
    18, 21, 26, 66, 99, 99, 99, 99,
    24, 26, 56, 99, 99, 99, 99, 99,
    47, 66, 99, 99, 99, 99, 99, 99,
    99, 99, 99, 99, 99, 99, 99, 99,
    99, 99, 99, 99, 99, 99, 99, 99,
    99, 99, 99, 99, 99, 99, 99, 99,
    99, 99, 99, 99, 99, 99, 99, 99};
// clang-format on

QuantTable scaled(QuantTable table, int quality) {
  const int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
  for (int& step : table) step = std::clamp((step * percent + 50) / 100, 1, 255);
  return table;
}

/// What makes output `frequency` of the unscaled transform in block.hpp orthonormal.
double orthonormal_scale(int frequency) {
  if (frequency % 4 == 0) return 1 / std::sqrt(8.0);
  return frequency % 2 == 0 ? std::cos(std::numbers::pi / 8) / 2 : 0.5;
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
    table[i] = static_cast<int>(steps[i]);
  }
  return {table, table};
}

DctPlan plan_dct(const Format& format, const QuantTables& tables) {
  // Exact ties are common and must round away from zero, so the reciprocal errs upward.
  constexpr double kTieBias = 1 + 0x1p-22;
  const double depth_scale = format.sample.mid_level() / 128.0;
  DctPlan plan;
  for (int i = 0; i < format.plane_count; ++i) {
    const PlaneFormat& plane = format.planes[i];
    const QuantTable& table = is_chroma(plane.components[0]) ? tables.chroma : tables.luma;
    for (int k = 0; k < kDctArea; ++k) {
      const double scale = orthonormal_scale(k / kDctSide) * orthonormal_scale(k % kDctSide);
      const double step = table[k] * depth_scale;
      plan[i].to_steps[k] = static_cast<float>(scale / step * kTieBias);
      plan[i].from_steps[k] = static_cast<float>(scale * step);
    }
    for (int channel = 0; channel < plane.channels; ++channel) {
      if (!is_color(plane.components[channel])) plan[i].kept_channel = channel;
    }
  }
  return plan;
}

}  // namespace cudafilters

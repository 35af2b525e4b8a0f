#include "core/dct/denoise.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace cudafilters {
namespace {

/// `threshold(plane, x, y)` is for the orthonormal transform of 8-bit levels.
template <class Threshold>
DenoisePlan plan_with(const Format& format, const Threshold& threshold) {
  const double levels =
      format.model == ColorModel::Rgb ? kOpponentGain : format.sample.mid_level() / 128.0;
  DenoisePlan plan;
  for (int plane = 0; plane < kColors; ++plane) {
    for (int y = 0; y < kDctSide; ++y) {
      for (int x = 0; x < kDctSide; ++x) {
        const double scale = orthonormal_scale(x, y);
        plan[plane].thresholds[y][x] = static_cast<float>(threshold(plane, x, y) * levels / scale);
        plan[plane].gains[y][x] = static_cast<float>(scale * scale);
      }
    }
  }
  return plan;
}

}  // namespace

// Pictures have less to lose at high frequencies.
DenoisePlan plan_denoise(const Format& format, const PerColor& sigmas) {
  PerColor of_planes = sigmas;
  if (format.model == ColorModel::Yuv) {
    const int u = format[Component::U].plane;
    const int v = format[Component::V].plane;
    of_planes[u] = u == v ? (sigmas[1] + sigmas[2]) / 2 : sigmas[1];
    if (u != v) of_planes[v] = sigmas[2];
  }
  return plan_with(
      format, [&](int plane, int x, int y) { return of_planes[plane] * (2.1 + 0.05 * (x + y)); });
}

bool is_too_fine_to_deblock(const QuantTables& tables) {
  constexpr int kFineQuality = 90;
  const QuantTable fine = jpeg_tables(kFineQuality).luma;
  return std::ranges::equal(tables.luma, fine, [](const auto& row, const auto& limits) {
    return std::ranges::equal(row, limits, std::less_equal());
  });
}

// A shifted block meets the edges between blocks, which the DC step makes, and its own step's
// error.
DenoisePlan plan_deblock(const Format& format, const QuantTables& tables) {
  return plan_with(format, [&](int plane, int x, int y) {
    const QuantTable& steps = plane == 0 ? tables.luma : tables.chroma;
    // An error in luma is in all three of red, green and blue.
    const double spread = format.model == ColorModel::Rgb ? std::numbers::sqrt3 : 1;
    return 0.38 * spread * std::sqrt(steps[0][0] * steps[y][x]);
  });
}

}  // namespace cudafilters

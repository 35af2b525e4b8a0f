#include "core/color/light.hpp"

#include <algorithm>
#include <cmath>

#include "core/color/primaries.hpp"
#include "core/color/transfer.hpp"

namespace cudafilters {
namespace {

/// HLG's system gamma for a display of `kHlgPeak`.
constexpr double kHlgGamma = 1.2;

double highest_light(Transfer transfer) {
  if (transfer.curve == Curve::Pq) return kPqPeak;
  return transfer.curve == Curve::Hlg ? kHlgPeak : kReferenceWhite;
}

template <class Function>
void add_curve(std::vector<CurvePiece>& curves, const Function& function) {
  constexpr double kWidth = 1.0 / kCurvePieces;
  for (int i = 0; i < kCurvePieces; ++i) {
    const double start = function(i * kWidth);
    const double slope = (function((i + 1) * kWidth) - start) / kWidth;
    curves.push_back({static_cast<float>(start - slope * i * kWidth), static_cast<float>(slope)});
  }
  curves.push_back(curves.back());
}

template <class Function>
void add_curve_of_light(std::vector<CurvePiece>& curves, const Function& function) {
  add_curve(curves, [&](double root) { return function(root * root * root * root); });
}

/// For a gain, which has no value at no light.
constexpr double kLeastLight = 1e-14;

Weights3 scaled(const Vector3& row, double factor = 1) {
  return {static_cast<float>(row[0] * factor), static_cast<float>(row[1] * factor),
          static_cast<float>(row[2] * factor)};
}

}  // namespace

Light plan_light(const ColorSpace& from, const ColorSpace& to, ToneMap tone_map) {
  const double source_top = highest_light(from.transfer);
  const double target_top = highest_light(to.transfer);
  const double peak = from.transfer.curve == Curve::Pq ? std::min(from.peak, kPqPeak) : source_top;

  std::vector<CurvePiece> curves;
  add_curve(curves, [&](double signal) { return decode(from.transfer, signal); });
  add_curve_of_light(curves, [](double light) { return std::pow(light, kHlgGamma - 1); });
  add_curve_of_light(curves, [&](double share) {
    const double light = std::max(share, kLeastLight) * source_top;
    return bt2390_eetf(light, peak, target_top) / light;
  });
  add_curve_of_light(curves, [](double light) {
    return std::pow(std::max(light, kLeastLight), 1 / kHlgGamma - 1);
  });
  add_curve_of_light(curves, [&](double light) { return encode(to.transfer, light); });

  const Matrix3 matrix = rgb_to_rgb(from.primaries, to.primaries);
  const double rescale = source_top / target_top;
  return {{.premultiplied = from.alpha == AlphaMode::Premultiplied,
           .from_scene = from.transfer.curve == Curve::Hlg,
           .compresses = tone_map == ToneMap::Bt2390 && peak > target_top,
           .to_scene = to.transfer.curve == Curve::Hlg,
           .encoding_power =
               to.transfer.curve == Curve::Power ? static_cast<float>(1 / to.transfer.exponent) : 0,
           .source_luminance = scaled(rgb_to_xyz(from.primaries)[1]),
           .target_luminance = scaled(rgb_to_xyz(to.primaries)[1]),
           .primaries = {scaled(matrix[0], rescale), scaled(matrix[1], rescale),
                         scaled(matrix[2], rescale)}},
          std::make_shared<const std::vector<CurvePiece>>(std::move(curves))};
}

}  // namespace cudafilters

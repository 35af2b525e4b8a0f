// Changes of primaries and of transfer function, which go through linear light.
//
// Every curve is a table of straight pieces, so a backend needs no powers or logarithms. Those of
// light are indexed by its fourth root, which spreads the pieces as the eye does.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/color/color_space.hpp"

namespace cudafilters {

enum class ToneMap : std::uint8_t { Bt2390, Clip };

/// In cd/m²: the white of SDR as in BT.2408, the display for which HLG is shown, and the top of PQ.
inline constexpr double kReferenceWhite = 203;
inline constexpr double kHlgPeak = 1000;
inline constexpr double kPqPeak = 10000;

/// Between 0 and 1. One more piece serves 1 itself.
inline constexpr int kCurvePieces = 2048;

struct alignas(8) CurvePiece {
  float intercept;
  float slope;
};

enum class LightCurve : std::uint8_t {
  Decode,     ///< From the signal to the share of the source's highest light.
  ToDisplay,  ///< HLG's gain, by luminance.
  Compress,   ///< The tone curve's gain, by the largest channel.
  ToScene,    ///< The inverse of HLG's gain.
  Encode,
};

using Weights3 = std::array<float, 3>;

/// Turns red, green, blue and alpha, each from 0 to 1, into those of another colour space.
struct LightMap {
  const CurvePiece* curves = nullptr;  ///< In the backend's memory.
  bool premultiplied = false;
  bool from_scene = false;
  bool compresses = false;
  bool to_scene = false;
  float encoding_power = 0;  ///< What the last curve is, if it is a power.
  Weights3 source_luminance{};
  Weights3 target_luminance{};
  std::array<Weights3, 3> primaries{};  ///< Also scales to the share of the target's highest light.

  /// `Math` has a type `Real` for one or more floats, and the functions on it that are used here.
  /// It has `power` only if that is faster than a table.
  template <class Math, class Real = Math::Real>
  CF_PORTABLE void apply(std::array<Real, 3>& rgb, const Real& alpha) const {
    const Real zero(0.0F);
    const Real one(1.0F);
    const Real tiny(1e-20F);
    const auto scale = [&](const Real& factor) {
      CF_UNROLL
      for (Real& value : rgb) value = value * factor;
    };
    const auto dot = [&](const Weights3& weights) {
      return Math::fma(rgb[2], Real(weights[2]),
                       Math::fma(rgb[1], Real(weights[1]), rgb[0] * Real(weights[0])));
    };
    const auto curve = [&](LightCurve which, const Real& index) {
      const int first = static_cast<int>(which) * (kCurvePieces + 1);
      return Math::look_up(curves + first, index);
    };
    const auto at_light = [&](LightCurve which, const Real& light) {
      return curve(which, Math::root(Math::root(Math::saturate(light))));
    };
    const auto largest = [&] { return Math::max(Math::max(rgb[0], rgb[1]), rgb[2]); };

    if (premultiplied) scale(Math::reciprocal(Math::max(alpha, tiny)));
    CF_UNROLL
    for (Real& value : rgb) value = curve(LightCurve::Decode, Math::saturate(value));
    if (from_scene) scale(at_light(LightCurve::ToDisplay, dot(source_luminance)));
    if (compresses) scale(at_light(LightCurve::Compress, largest()));
    rgb = {dot(primaries[0]), dot(primaries[1]), dot(primaries[2])};

    // A colour outside the gamut moves towards its own grey, and then down, so that its hue stays.
    const Real luminance = Math::max(dot(target_luminance), tiny);
    const Real lack = Math::min(Math::min(rgb[0], rgb[1]), Math::min(rgb[2], zero));
    CF_UNROLL
    for (Real& value : rgb) value = value - lack;
    Real gain = luminance * Math::reciprocal(luminance - lack);
    if (to_scene) gain = gain * at_light(LightCurve::ToScene, luminance);
    scale(gain * Math::reciprocal(Math::max(largest() * gain, one)));

    CF_UNROLL
    for (Real& value : rgb) {
      if constexpr (requires { Math::power(value, encoding_power); }) {
        if (encoding_power > 0) {
          value = Math::power(value, encoding_power);
          continue;
        }
      }
      value = at_light(LightCurve::Encode, value);
    }
    if (premultiplied) scale(alpha);
  }
};

struct Light {
  LightMap map;

  /// Never changed once shared, so a backend may cache them by address.
  std::shared_ptr<const std::vector<CurvePiece>> curves;
};

Light plan_light(const ColorSpace& from, const ColorSpace& to, ToneMap tone_map);

}  // namespace cudafilters

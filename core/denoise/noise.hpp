// What one frame shows of its noise.
//
// A block's frequencies are in three bands. White noise is independent among them, so the blocks
// that are flattest in two bands can be asked for the third without favouring weak noise.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/denoise/noise_curve.hpp"
#include "core/denoise/planes.hpp"

namespace cudafilters {

enum Band : std::uint8_t { kLowBand, kMiddleBand, kHighBand };

/// The mean power of a block's coefficients in each band.
using Bands = std::array<float, 3>;

CF_PORTABLE constexpr Band band_of(int u, int v) {
  if (u + v <= 2) return kLowBand;
  return u + v <= 6 ? kMiddleBand : kHighBand;
}

inline constexpr Bands kBandSizes = [] {
  Bands sizes{};
  for (int i = 1; i < kDctArea; ++i) ++sizes[band_of(i % kDctSide, i / kDctSide)];
  return sizes;
}();

struct BlockSample {
  enum class Kind : std::uint8_t {
    Natural,
    Blank,    ///< As black bars and clipped highlights are, which say nothing of the rest.
    Regular,  ///< With a fine pattern of few frequencies, where noise has all.
    Drawn,    ///< With edges at all frequencies, but equal pixels between them.
  };

  Kind kind;
  std::uint8_t brightness;
  std::uint16_t padding;  ///< It is downloaded with the rest, so it has to be written.
  Bands picture;
  Bands change;  ///< From where it was in the frame before, scaled so that noise keeps its power.
};

/// How many blocks of a plane are sampled. They do not overlap.
Size sample_grid(Size plane);

/// Deviations of a picture or of its change.
struct NoiseReading {
  float low = 0;
  float middle = 0;
  float high = 0;
  NoiseCurve high_by_shade = {};

  /// How many have each shade, or 0 if none of them is flat.
  std::array<float, NoiseCurve::kShades> blocks = {};
};

struct PlaneNoise {
  NoiseReading picture = {};
  NoiseReading change = {};
  bool has_blocks = false;

  /// How much stronger the changes of the noisier blocks are than even noise would make them.
  float patchiness = 1;
};

struct FrameNoise {
  std::array<PlaneNoise, kColors> planes;
  bool has_changes = false;
  float unit =
      1;  ///< Of its readings, in 8-bit levels. It is less if the levels fill too few bits.
};

/// `samples` are those of each plane in turn.
FrameNoise noise_of(std::span<const BlockSample> samples, const ColorLayout& layout,
                    bool has_changes);

}  // namespace cudafilters

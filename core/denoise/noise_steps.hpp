// Samples a picture's blocks, for core/denoise/noise.hpp to tell its noise from.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/denoise/fit.hpp"
#include "core/denoise/noise.hpp"
#include "core/denoise/shrinkage.hpp"
#include "core/flow/grid.hpp"

namespace cudafilters {

/// From the square of a coefficient to its share of its band's mean power, in units of
/// `noise_gain`.
inline DctBlock<float> power_gains(float noise_gain) {
  DctBlock<float> gains = inverse_gains();
  for (int u = 0; u < kDctSide; ++u) {
    for (int v = 0; v < kDctSide; ++v) {
      gains[u][v] /= squared(noise_gain) * kBandSizes[band_of(u, v)];
    }
  }
  return gains;
}

/// For one plane.
struct SampleBlock {
  Bordered<std::uint16_t> plane;
  Size size;
  Bordered<std::uint16_t> brightness;
  Subsampling subsampling;
  int bits;
  Bordered<std::uint16_t> earlier;  ///< Without cells if there is no earlier frame.
  Grid<Vec2> to_earlier;
  float flow_cell;  ///< The size of the flow's cells, in luma pixels.
  DctBlock<float> gains;
  Grid<BlockSample> samples;

  CF_PORTABLE void operator()(int column, int row) const {
    const auto spread = [](int index, int count, int length) {
      return count > 1 ? index * (length - kDctSide) / (count - 1) : 0;
    };
    const int left = spread(column, samples.size.width, size.width);
    const int top = spread(row, samples.size.height, size.height);
    BlockSample sample{};
    DctBlock<float> block{};
    int sum = 0;
    int equal = 0;
    CF_UNROLL
    for (int i = 0; i < kDctArea; ++i) {
      const int x = i % kDctSide;
      const int y = i / kDctSide;
      block[y][x] = plane(left + x, top + y);
      sum += brightness((left + x) * subsampling.x, (top + y) * subsampling.y);
      if (x > 0 && block[y][x] == block[y][x - 1]) ++equal;
      if (y > 0 && block[y][x] == block[y - 1][x]) ++equal;
    }
    sample.brightness = shade_of(sum / kDctArea, bits);
    const Powers picture = powers_of(block);
    sample.picture = picture.bands;
    if (earlier.origin != nullptr) {
      const Vec2 cell{flow_cell / static_cast<float>(subsampling.x),
                      flow_cell / static_cast<float>(subsampling.y)};
      const Vec2 middle = point(left + kDctSide / 2, top + kDctSide / 2);
      const Vec2 flow = to_earlier.nearest({middle.x / cell.x - 0.5F, middle.y / cell.y - 0.5F});
      const int x = clamp(left + floor_to_int(flow.x * cell.x + 0.5F), 0, size.width - kDctSide);
      const int y = clamp(top + floor_to_int(flow.y * cell.y + 0.5F), 0, size.height - kDctSide);
      sample.change = powers_of(change_of(block, x, y)).bands;
    }
    constexpr int kNeighbours = 2 * kDctSide * (kDctSide - 1);
    constexpr float kPowerOfEdges = 9;
    if (equal == kNeighbours) {
      sample.kind = BlockSample::Kind::Blank;
    } else if (2 * equal > kNeighbours && sample.picture[kHighBand] > kPowerOfEdges) {
      sample.kind = BlockSample::Kind::Drawn;
    } else if (picture.is_regular()) {
      sample.kind = BlockSample::Kind::Regular;
    }
    samples(column, row) = sample;
  }

 private:
  /// From the earlier block at (left, top), less what a shift by a part of a pixel explains. That
  /// goes with the gradient of both blocks' sum, whose noise is independent of their difference.
  [[nodiscard]] CF_PORTABLE DctBlock<float> change_of(DctBlock<float> sum, int left,
                                                      int top) const {
    DctBlock<float> change;
    float energy = 0;
    CF_UNROLL
    for (int i = 0; i < kDctArea; ++i) {
      const int x = i % kDctSide;
      const int y = i / kDctSide;
      const float before = earlier(left + x, top + y);
      change[y][x] = (sum[y][x] - before) * kCosQuarterPi;
      sum[y][x] += before;
      energy += squared(change[y][x]);
    }
    const auto shift_by = [&](Fit fit) {
      // Chance explains less, even of noise that has few frequencies.
      constexpr float kLeastShare = 0.3F;
      const bool counts = squared(fit.product) > kLeastShare * energy * fit.energy;
      return counts ? fit.product / fit.energy : 0;
    };
    const Pair<Fit> fits = fit_shift(change, sum);
    const Vec2 shift{shift_by(fits[0]), shift_by(fits[1])};
    CF_UNROLL
    for (int i = 0; i < kDctArea; ++i) {
      const int x = i % kDctSide;
      const int y = i / kDctSide;
      change[y][x] -= dot(gradient_in(sum, x, y), shift);
    }
    return change;
  }

  struct Powers {
    Bands bands{};
    float squares = 0;  ///< Of what each frequency adds to the high band.

    /// Noise has about a twelfth, and this much less than once in a thousand times.
    [[nodiscard]] CF_PORTABLE bool is_regular() const {
      constexpr float kRegular = 0.22F;
      // A codec leaves few frequencies of noise too, but weak ones.
      constexpr float kLeastPower = 64;
      return bands[kHighBand] > kLeastPower && squares > kRegular * squared(bands[kHighBand]);
    }
  };

  [[nodiscard]] CF_PORTABLE Powers powers_of(DctBlock<float> block) const {
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) block[y] = dct_forward(block[y]);
    Powers powers;
    CF_UNROLL
    for (int u = 0; u < kDctSide; ++u) {
      const DctRow<float> column = dct_forward(column_of(block, u));
      CF_UNROLL
      for (int v = u == 0 ? 1 : 0; v < kDctSide; ++v) {
        const float power = squared(column[v]) * gains[u][v];
        powers.bands[band_of(u, v)] += power;
        if (band_of(u, v) == kHighBand) powers.squares += squared(power);
      }
    }
    return powers;
  }
};

}  // namespace cudafilters

// Samples a picture's blocks, for core/denoise/noise.hpp to tell its noise from.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/denoise/noise.hpp"
#include "core/flow/grid.hpp"

namespace cudafilters {

/// From the square of a coefficient to its share of its band's mean power, in units of
/// `noise_gain`.
inline DctBlock<float> power_gains(float noise_gain) {
  DctBlock<float> gains;
  for (int u = 0; u < kDctSide; ++u) {
    for (int v = 0; v < kDctSide; ++v) {
      gains[u][v] = squared(static_cast<float>(orthonormal_scale(u, v)) / noise_gain) /
                    kBandSizes[band_of(u, v)];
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
    DctBlock<float> block;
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
    sample.picture = bands_of(block);
    if (earlier.origin != nullptr) {
      const Vec2 cell{flow_cell / static_cast<float>(subsampling.x),
                      flow_cell / static_cast<float>(subsampling.y)};
      const Vec2 middle = point(left + kDctSide / 2, top + kDctSide / 2);
      const Vec2 flow = to_earlier.nearest({middle.x / cell.x - 0.5F, middle.y / cell.y - 0.5F});
      const int x = clamp(left + floor_to_int(flow.x * cell.x + 0.5F), 0, size.width - kDctSide);
      const int y = clamp(top + floor_to_int(flow.y * cell.y + 0.5F), 0, size.height - kDctSide);
      CF_UNROLL
      for (int i = 0; i < kDctArea; ++i) {
        float& value = block[i / kDctSide][i % kDctSide];
        value = (value - static_cast<float>(earlier(x + i % kDctSide, y + i / kDctSide))) *
                kCosQuarterPi;
      }
      sample.change = bands_of(block);
    }
    constexpr int kNeighbours = 2 * kDctSide * (kDctSide - 1);
    constexpr float kPowerOfEdges = 9;
    if (equal == kNeighbours) {
      sample.kind = BlockSample::Kind::Blank;
    } else if (2 * equal > kNeighbours && sample.picture[kHighBand] > kPowerOfEdges) {
      sample.kind = BlockSample::Kind::Drawn;
    }
    samples(column, row) = sample;
  }

 private:
  [[nodiscard]] CF_PORTABLE Bands bands_of(DctBlock<float> block) const {
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) block[y] = dct_forward(block[y]);
    Bands bands{};
    CF_UNROLL
    for (int u = 0; u < kDctSide; ++u) {
      const DctRow<float> column = dct_forward(column_of(block, u));
      CF_UNROLL
      for (int v = u == 0 ? 1 : 0; v < kDctSide; ++v) {
        bands[band_of(u, v)] += squared(column[v]) * gains[u][v];
      }
    }
    return bands;
  }
};

}  // namespace cudafilters

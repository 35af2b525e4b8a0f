// The 8x8 DCT and its quantisation, for one block held in registers.
//
// The butterflies are unscaled. Frequencies 0 and 4 then take only additions and are exact in
// float, which keeps the quantiser's ties exact; one flipped tie would change a whole block.
#pragma once

#include <array>
#include <cmath>

#include "core/dct/quantizer.hpp"
#include "core/image.hpp"

namespace cudafilters {

using DctBlock = std::array<float, kDctArea>;
using DctQuad = std::array<float, 4>;

/// The odd half of the transform. Its matrix is symmetric, so it serves both directions.
CF_PORTABLE DctQuad dct_odd(const DctQuad& in) {
  constexpr float kCos1 = 0.98078528F;  // cos(k pi / 16)
  constexpr float kCos3 = 0.83146961F;
  constexpr float kCos5 = 0.55557023F;
  constexpr float kCos7 = 0.19509032F;
  return {kCos1 * in[0] + kCos3 * in[1] + kCos5 * in[2] + kCos7 * in[3],
          kCos3 * in[0] - kCos7 * in[1] - kCos1 * in[2] - kCos5 * in[3],
          kCos5 * in[0] - kCos1 * in[1] + kCos7 * in[2] + kCos3 * in[3],
          kCos7 * in[0] - kCos5 * in[1] + kCos3 * in[2] - kCos1 * in[3]};
}

inline constexpr float kTanEighthPi = 0.41421356F;

/// Transforms the eight values at `start`, `start + step` and so on.
CF_PORTABLE void dct_forward(DctBlock& block, int start, int step) {
  const auto at = [&](int i) -> float& { return block[start + i * step]; };
  const DctQuad even{at(0) + at(7), at(1) + at(6), at(2) + at(5), at(3) + at(4)};
  const DctQuad odd = dct_odd({at(0) - at(7), at(1) - at(6), at(2) - at(5), at(3) - at(4)});
  at(0) = (even[0] + even[3]) + (even[1] + even[2]);
  at(4) = (even[0] + even[3]) - (even[1] + even[2]);
  at(2) = (even[0] - even[3]) + kTanEighthPi * (even[1] - even[2]);
  at(6) = kTanEighthPi * (even[0] - even[3]) - (even[1] - even[2]);
  CF_UNROLL
  for (int i = 0; i < 4; ++i) at(2 * i + 1) = odd[i];
}

/// The transpose of `dct_forward`.
CF_PORTABLE void dct_inverse(DctBlock& block, int start, int step) {
  const auto at = [&](int i) -> float& { return block[start + i * step]; };
  const float outer = at(2) + kTanEighthPi * at(6);
  const float inner = kTanEighthPi * at(2) - at(6);
  const DctQuad even{at(0) + at(4) + outer, at(0) - at(4) + inner, at(0) - at(4) - inner,
                     at(0) + at(4) - outer};
  const DctQuad odd = dct_odd({at(1), at(3), at(5), at(7)});
  CF_UNROLL
  for (int i = 0; i < 4; ++i) {
    at(i) = even[i] + odd[i];
    at(7 - i) = even[i] - odd[i];
  }
}

CF_PORTABLE void quantize_block(DctBlock& block, const Quantizer& quantizer) {
  CF_UNROLL
  for (int i = 0; i < kDctSide; ++i) dct_forward(block, i * kDctSide, 1);
  CF_UNROLL
  for (int i = 0; i < kDctSide; ++i) dct_forward(block, i, kDctSide);
  CF_UNROLL
  for (int i = 0; i < kDctArea; ++i) {
    const float steps = block[i] * quantizer.to_steps[i];
    const auto whole = static_cast<int>(steps + std::copysign(0.5F, steps));
    block[i] = static_cast<float>(whole) * quantizer.from_steps[i];
  }
  CF_UNROLL
  for (int i = 0; i < kDctSide; ++i) dct_inverse(block, i, kDctSide);
  CF_UNROLL
  for (int i = 0; i < kDctSide; ++i) dct_inverse(block, i * kDctSide, 1);
}

/// Quantises one channel of one block. Partial blocks replicate the edge.
struct QuantizeBlock {
  Plane source;
  Plane target;
  Quantizer quantizer;

  /// Neighbouring columns are a block's channels, then the next block's.
  [[nodiscard]] Size grid() const {
    return {ceil_div(source.width, kDctSide) * source.channels, ceil_div(source.height, kDctSide)};
  }

  CF_PORTABLE void operator()(int column, int row) const {
    const int channel = column % source.channels;
    const int left = column / source.channels * kDctSide;
    const int top = row * kDctSide;
    const auto mid = static_cast<float>(source.sample.mid_level());

    DctBlock block{};
    CF_UNROLL
    for (int i = 0; i < kDctArea; ++i) {
      const int x = limit(left + i % kDctSide, 0, source.width - 1);
      const int y = limit(top + i / kDctSide, 0, source.height - 1);
      block[i] = static_cast<float>(source.level(x, y, channel)) - mid;
    }
    if (channel != quantizer.kept_channel) quantize_block(block, quantizer);
    CF_UNROLL
    for (int i = 0; i < kDctArea; ++i) {
      const int x = left + i % kDctSide;
      const int y = top + i / kDctSide;
      if (x < target.width && y < target.height) {
        target.set_level(x, y, channel, nearest_level(block[i] + mid, target.sample));
      }
    }
  }
};

}  // namespace cudafilters

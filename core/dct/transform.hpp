// The 8x8 DCT of Arai, Agui and Nakajima, for a float or for a vector of them.
//
// The butterflies are unscaled. Frequencies 0 and 4 then take only additions and are exact in
// float, which keeps the quantiser's ties exact; one flipped tie would change a whole block.
#pragma once

#include <array>

#include "core/util/portable.hpp"

namespace cudafilters {

inline constexpr int kDctSide = 8;
inline constexpr int kDctArea = kDctSide * kDctSide;

template <class Value>
using DctRow = std::array<Value, kDctSide>;

template <class Value>
using DctBlock = std::array<DctRow<Value>, kDctSide>;

inline constexpr float kCosEighthPi = 0.92387953F;
inline constexpr float kSinEighthPi = 0.38268343F;
inline constexpr float kTanEighthPi = 0.41421356F;
inline constexpr float kCosQuarterPi = 0.70710678F;

/// What makes output (`horizontal`, `vertical`) of the transform orthonormal.
double orthonormal_scale(int horizontal, int vertical);

template <class Real>
CF_PORTABLE DctRow<Real> dct_forward(const DctRow<Real>& x) {
  const std::array even{x[0] + x[7], x[1] + x[6], x[2] + x[5], x[3] + x[4]};
  const std::array ends{even[0] + even[3], even[0] - even[3]};
  const std::array middles{even[1] + even[2], even[1] - even[2]};

  const std::array odd{x[0] - x[7], x[1] - x[6], x[2] - x[5], x[3] - x[4]};
  const Real outer = odd[0] + odd[1];
  const Real centre = (odd[1] + odd[2]) * Real(kCosQuarterPi);
  const Real inner = odd[2] + odd[3];
  const std::array straight{odd[0] + centre, odd[0] - centre};
  const std::array rotated{outer * Real(kCosEighthPi) + inner * Real(kSinEighthPi),
                           inner * Real(kCosEighthPi) - outer * Real(kSinEighthPi)};

  return {ends[0] + middles[0],
          straight[0] + rotated[0],
          ends[1] + middles[1] * Real(kTanEighthPi),
          straight[1] - rotated[1],
          ends[0] - middles[0],
          straight[1] + rotated[1],
          ends[1] * Real(kTanEighthPi) - middles[1],
          straight[0] - rotated[0]};
}

/// The transpose of `dct_forward`, and so its inverse but for the square of the scale.
template <class Real>
CF_PORTABLE DctRow<Real> dct_inverse(const DctRow<Real>& c) {
  const std::array ends{c[0] + c[4], c[2] + c[6] * Real(kTanEighthPi)};
  const std::array middles{c[0] - c[4], c[2] * Real(kTanEighthPi) - c[6]};
  const std::array even{ends[0] + ends[1], middles[0] + middles[1], middles[0] - middles[1],
                        ends[0] - ends[1]};

  const std::array straight{c[1] + c[7], c[5] + c[3]};
  const std::array rotated{c[1] - c[7], c[5] - c[3]};
  const Real outer = rotated[0] * Real(kCosEighthPi) - rotated[1] * Real(kSinEighthPi);
  const Real centre = (straight[0] - straight[1]) * Real(kCosQuarterPi);
  const Real inner = rotated[0] * Real(kSinEighthPi) + rotated[1] * Real(kCosEighthPi);
  const std::array odd{straight[0] + straight[1] + outer, outer + centre, centre + inner, inner};

  return {even[0] + odd[0], even[1] + odd[1], even[2] + odd[2], even[3] + odd[3],
          even[3] - odd[3], even[2] - odd[2], even[1] - odd[1], even[0] - odd[0]};
}

template <class Real>
CF_PORTABLE DctRow<Real> column_of(const DctBlock<Real>& block, int x) {
  return {block[0][x], block[1][x], block[2][x], block[3][x],
          block[4][x], block[5][x], block[6][x], block[7][x]};
}

template <class Real>
CF_PORTABLE void set_column(DctBlock<Real>& block, int x, const DctRow<Real>& column) {
  CF_UNROLL
  for (int y = 0; y < kDctSide; ++y) block[y][x] = column[y];
}

}  // namespace cudafilters

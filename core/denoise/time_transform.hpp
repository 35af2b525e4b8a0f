// The orthonormal DCT along a stack of any height.
#pragma once

#include <array>
#include <numbers>
#include <type_traits>

#include "core/util/portable.hpp"

namespace cudafilters {

/// `std::cos` and `std::sqrt` cannot run at compile time.
constexpr double constant_cosine(double angle) {
  while (angle > std::numbers::pi) angle -= 2 * std::numbers::pi;
  double sum = 0;
  double term = 1;
  for (int i = 1; i < 40; i += 2) {
    sum += term;
    term *= -angle * angle / (i * (i + 1));
  }
  return sum;
}

constexpr double constant_root(double value) {
  double root = 1;
  for (int i = 0; i < 20; ++i) root = (root + value / root) / 2;
  return root;
}

/// Even frequencies are symmetric about the middle frame and odd ones antisymmetric, which halves
/// the products.
template <int Count>
class TimeTransform {
 public:
  template <class Real>
  using Values = std::array<Real, Count>;

  template <class Real>
  CF_PORTABLE static Values<Real> forward(const Values<Real>& samples) {
    constexpr auto kBasis = basis();
    Values<Real> folded = samples;
    CF_UNROLL
    for (int t = 0; t < kPairs; ++t) {
      folded[t] = samples[t] + samples[mirror(t)];
      folded[mirror(t)] = samples[t] - samples[mirror(t)];
    }
    Values<Real> result;
    CF_UNROLL
    for (int k = 0; k < Count; ++k) {
      const bool is_even = k % 2 == 0;
      result[k] = folded[is_even ? 0 : mirror(0)] * Real(kBasis[k][0]);
      CF_UNROLL
      for (int t = 1; t < (is_even ? Count - kPairs : kPairs); ++t) {
        result[k] = result[k] + folded[is_even ? t : mirror(t)] * Real(kBasis[k][t]);
      }
    }
    return result;
  }

  template <class Real>
  CF_PORTABLE static Values<Real> inverse(const Values<Real>& coefficients) {
    constexpr auto kBasis = basis();
    Values<Real> result;
    CF_UNROLL
    for (int t = 0; t < Count - kPairs; ++t) {
      Real even = coefficients[0] * Real(kBasis[0][t]);
      CF_UNROLL
      for (int k = 2; k < Count; k += 2) even = even + coefficients[k] * Real(kBasis[k][t]);
      result[t] = even;
      if constexpr (Count > 1) {
        if (t == kPairs) continue;
        Real odd = coefficients[1] * Real(kBasis[1][t]);
        CF_UNROLL
        for (int k = 3; k < Count; k += 2) odd = odd + coefficients[k] * Real(kBasis[k][t]);
        result[t] = even + odd;
        result[mirror(t)] = even - odd;
      }
    }
    return result;
  }

 private:
  static constexpr int kPairs = Count / 2;

  CF_PORTABLE static constexpr int mirror(int t) { return Count - 1 - t; }

  static constexpr Values<Values<float>> basis() {
    Values<Values<float>> rows{};
    for (int k = 0; k < Count; ++k) {
      for (int t = 0; t < Count; ++t) {
        rows[k][t] = static_cast<float>(constant_root((k == 0 ? 1.0 : 2.0) / Count) *
                                        constant_cosine(std::numbers::pi * k * (t + 0.5) / Count));
      }
    }
    return rows;
  }
};

/// Calls `function` with `count`, from 1 to `Most`, as a compile-time constant.
template <int Most, class Function>
CF_PORTABLE void with_height(int count, const Function& function) {
  if (count == Most) {
    function(std::integral_constant<int, Most>{});
  } else if constexpr (Most > 1) {
    with_height<Most - 1>(count, function);
  }
}

}  // namespace cudafilters

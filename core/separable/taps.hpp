// One axis of a separable filter. Blurs, convolutions and resizes are all made of these.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/util/portable.hpp"

namespace cudafilters {

/// What lies beyond the edges of a b c d, with SciPy's meanings.
enum class Border : std::uint8_t {
  Replicate,  ///< a a | a b c d | d d
  Reflect,    ///< b a | a b c d | d c
  Mirror,     ///< c b | a b c d | c b
  Wrap,       ///< c d | a b c d | a b
};

/// Where the outputs of an axis read, with the tables left out so that kernels can take it.
///
/// The pattern repeats: output `i` has phase `i % period`, and reads `count` inputs from
/// `first[phase] + i / period * advance` on. A FIR has period 1; a resize never repeats.
/// Windows only move forward.
struct TapShape {
  int in_size = 0;
  int out_size = 0;
  int count = 0;
  int period = 1;
  int advance = 1;
  Border border = Border::Replicate;

  [[nodiscard]] CF_PORTABLE bool is_fir() const { return period == 1 && advance == 1; }
  [[nodiscard]] CF_PORTABLE int source_index(int index) const {
    if (border == Border::Replicate || in_size == 1) return clamp(index, 0, in_size - 1);
    const int overlap = border == Border::Mirror ? 2 : 0;
    const int cycle = border == Border::Wrap ? in_size : 2 * in_size - overlap;
    const int place = (index % cycle + cycle) % cycle;
    return place < in_size ? place : 2 * in_size - 1 - overlap / 2 - place;
  }
};

struct TapTable {
  TapShape shape;
  const int* first = nullptr;
  const float* weights = nullptr;

  [[nodiscard]] CF_PORTABLE int first_input(int output) const {
    return first[output % shape.period] + output / shape.period * shape.advance;
  }
  [[nodiscard]] CF_PORTABLE const float* weights_of(int output) const {
    return weights + static_cast<std::ptrdiff_t>(output % shape.period) * shape.count;
  }
};

struct Taps {
  TapShape shape;
  std::vector<int> first;      ///< One for each phase.
  std::vector<float> weights;  ///< `count` for each phase.

  [[nodiscard]] TapTable table() const { return {shape, first.data(), weights.data()}; }
  [[nodiscard]] bool is_identity() const;

  /// The largest output that inputs of at most 1 can give.
  [[nodiscard]] double gain() const;
};

/// Taps never change once shared, so a backend may cache what it derives from them by address.
using SharedTaps = std::shared_ptr<const Taps>;

/// A correlation in which `weights[anchor]` meets the output's own position.
SharedTaps fir_taps(int size, const std::vector<double>& weights, int anchor,
                    Border border = Border::Replicate);

inline SharedTaps identity_taps(int size) { return fir_taps(size, {1.0}, 0); }

}  // namespace cudafilters

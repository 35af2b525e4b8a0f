// Quantisation of one block, or of one in each lane of a vector.
#pragma once

#include <array>

#include "core/dct/tables.hpp"
#include "core/image/format.hpp"

namespace cudafilters {

/// A table with the transform's scale folded in.
class Quantizer {
 public:
  Quantizer() = default;
  Quantizer(const QuantTable& table, SampleType sample);

  /// Makes levels into whole numbers of steps.
  template <class Real>
  CF_PORTABLE void encode(DctBlock<Real>& block) const {
    transform_rows(block);
    CF_UNROLL
    for (int x = 0; x < kDctSide; ++x) set_column(block, x, steps_in_column(block, x));
  }

  /// Makes levels into what their steps stand for, plus a half. Truncation then rounds them.
  /// All levels may come with a whole `excess`, which changes nothing while their sum is exact.
  template <class Real>
  CF_PORTABLE void encode_and_decode(DctBlock<Real>& block, float excess = 0) const {
    transform_rows(block);
    CF_UNROLL
    for (int x = 0; x < kDctSide; ++x) {
      DctRow<Real> column = steps_in_column(block, x, excess);
      CF_UNROLL
      for (int y = 0; y < kDctSide; ++y) column[y] = column[y] * Real(from_steps_[y][x]);
      if (x == 0) column[0] = column[0] + Real(mid_level_ + 0.5F);
      set_column(block, x, dct_inverse(column));
    }
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) block[y] = dct_inverse(block[y]);
  }

 private:
  template <class Real>
  CF_PORTABLE static void transform_rows(DctBlock<Real>& block) {
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) block[y] = dct_forward(block[y]);
  }

  template <class Real>
  [[nodiscard]] CF_PORTABLE DctRow<Real> steps_in_column(const DctBlock<Real>& block, int x,
                                                         float excess = 0) const {
    // Floats this large have no fraction, so adding one rounds.
    constexpr float kWhole = 0x1.8p23F;
    DctRow<Real> column = dct_forward(column_of(block, x));
    if (x == 0) column[0] = column[0] - Real(kDctArea * (mid_level_ + excess));
    CF_UNROLL
    for (int y = 0; y < kDctSide; ++y) {
      column[y] = column[y] * Real(to_steps_[y][x]) + Real(kWhole) - Real(kWhole);
    }
    return column;
  }

  DctBlock<float> to_steps_{};
  DctBlock<float> from_steps_{};
  float mid_level_ = 0;
};

struct PlaneQuantizer {
  Quantizer quantizer;
  int kept_channel = -1;  ///< Alpha or padding, which is copied.
};

/// The first plane of every format has the luma table.
using QuantizePlan = std::array<PlaneQuantizer, kMaxPlanes>;

QuantizePlan plan_quantize(const Format& format, const QuantTables& tables);

}  // namespace cudafilters

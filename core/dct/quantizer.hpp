#pragma once

#include <array>
#include <span>

#include "core/format.hpp"

namespace cudafilters {

inline constexpr int kDctSide = 8;
inline constexpr int kDctArea = kDctSide * kDctSide;

/// Quantisation steps for 8-bit samples, row by row.
using QuantTable = std::array<int, kDctArea>;

struct QuantTables {
  QuantTable luma;
  QuantTable chroma;
};

/// The JPEG Annex K tables, scaled to `quality` (1 to 100) as libjpeg does for baseline files.
QuantTables jpeg_tables(int quality);

/// The user's table for every plane. Throws unless it is 64 whole numbers from 1 to 32767.
QuantTables custom_tables(std::span<const double> steps);

/// One plane's table with the transform's scale factors folded in.
struct Quantizer {
  std::array<float, kDctArea> to_steps{};
  std::array<float, kDctArea> from_steps{};
  int kept_channel = -1;  ///< Alpha or padding, which is copied.
};

using DctPlan = std::array<Quantizer, kMaxPlanes>;

DctPlan plan_dct(const Format& format, const QuantTables& tables);

}  // namespace cudafilters

#pragma once

#include <span>

#include "core/dct/transform.hpp"

namespace cudafilters {

/// Quantisation steps for 8-bit samples.
using QuantTable = DctBlock<int>;

struct QuantTables {
  QuantTable luma;
  QuantTable chroma;
};

/// The JPEG Annex K tables, scaled to `quality` (1 to 100) as libjpeg does for baseline files.
QuantTables jpeg_tables(int quality);

/// The user's table for every plane. Throws unless it is 64 whole numbers from 1 to 32767.
QuantTables custom_tables(std::span<const double> steps);

}  // namespace cudafilters

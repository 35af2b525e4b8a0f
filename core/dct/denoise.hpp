// Which coefficients denoising and deblocking keep.
#pragma once

#include <array>

#include "core/dct/opponent.hpp"
#include "core/dct/tables.hpp"
#include "core/image/format.hpp"

namespace cudafilters {

/// For one plane, with the transform's scale folded in.
struct Shrinkage {
  DctBlock<float> thresholds{};  ///< A coefficient stays if its magnitude reaches this.
  DctBlock<float> gains{};       ///< What the inverse transform lacks.
};

/// For each plane of luma or chroma, or for each component of decorrelated RGB.
using DenoisePlan = std::array<Shrinkage, kColors>;

/// `sigmas` are the deviations of white noise in 8-bit levels: of Y, U and V, or of the opponents.
DenoisePlan plan_denoise(const Format& format, const PerColor& sigmas);

/// Whether the steps are so fine that deblocking would remove as much of the picture as of their
/// error.
bool is_too_fine_to_deblock(const QuantTables& tables);

/// For a picture that was quantised with `tables`.
DenoisePlan plan_deblock(const Format& format, const QuantTables& tables);

}  // namespace cudafilters

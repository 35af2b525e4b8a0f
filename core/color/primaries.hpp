#pragma once

#include <array>

#include "core/color/color_space.hpp"

namespace cudafilters {

using Vector3 = std::array<double, 3>;
using Matrix3 = std::array<Vector3, 3>;  ///< By rows.

/// Its middle row gives the luminance.
Matrix3 rgb_to_xyz(const Primaries& primaries);

/// For linear light. White stays white, by Bradford's adaptation.
Matrix3 rgb_to_rgb(const Primaries& from, const Primaries& to);

}  // namespace cudafilters

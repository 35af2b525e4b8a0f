// The level of noise, as a property.
#pragma once

#include <optional>

namespace cudafilters {

inline constexpr double kMeasuredSigma = -1;
inline constexpr double kMostSigma = 255;

/// Empty if the noise is to be measured. Throws for any other negative value.
std::optional<float> given_sigma(double sigma);

}  // namespace cudafilters

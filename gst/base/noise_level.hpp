// The level of noise, as a property and in messages.
#pragma once

#include <gst/gst.h>

#include <optional>

#include "core/denoise/planes.hpp"

namespace cudafilters {

inline constexpr double kMeasuredSigma = -1;
inline constexpr double kMostSigma = 255;

/// Empty if the noise is to be measured. Throws for any other negative value.
std::optional<float> given_sigma(double sigma);

/// `sigma`, and for colour also `sigma-u` and `sigma-v`.
void set_noise_fields(GstStructure* message, const Format& format, const PerColor& noise);

}  // namespace cudafilters

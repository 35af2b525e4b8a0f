#include "gst/base/noise_level.hpp"

#include "core/util/error.hpp"

namespace cudafilters {

std::optional<float> given_sigma(double sigma) {
  if (sigma == kMeasuredSigma) return std::nullopt;
  if (sigma < 0) {
    throw Error(Error::Kind::Settings, "sigma is ", sigma,
                ". Give 0 or more, or -1 to have the noise measured.");
  }
  return static_cast<float>(sigma);
}

}  // namespace cudafilters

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

void set_noise_fields(GstStructure* message, const Format& format, const PerColor& noise) {
  gst_structure_set(message, "sigma", G_TYPE_DOUBLE, double{noise[0]}, nullptr);
  if (format.model == ColorModel::Gray) return;
  gst_structure_set(message, "sigma-u", G_TYPE_DOUBLE, double{noise[1]}, "sigma-v", G_TYPE_DOUBLE,
                    double{noise[2]}, nullptr);
}

}  // namespace cudafilters

#pragma once

#include <cuda_runtime_api.h>

#include "core/dct/denoise.hpp"
#include "core/dct/quantizer.hpp"
#include "core/luma.hpp"

namespace cudafilters::cuda {

class Transformer {
 public:
  explicit Transformer(cudaStream_t stream) : stream_(stream) {}

  void quantize(const Plane& source, const Plane& target, const PlaneQuantizer& plan) const;
  void encode(const Luma& source, const Quantizer& quantizer, const Plane& coefficients) const;
  void denoise(const Plane& source, const Plane& target, const Shrinkage& shrinkage,
               int shifts) const;

 private:
  cudaStream_t stream_;
};

}  // namespace cudafilters::cuda

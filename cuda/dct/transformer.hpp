#pragma once

#include "core/dct/denoise.hpp"
#include "core/dct/quantizer.hpp"
#include "core/image/luma.hpp"
#include "cuda/runtime/launcher.hpp"

namespace cudafilters::cuda {

class Transformer {
 public:
  explicit Transformer(cudaStream_t stream) : launcher_(stream) {}

  void quantize(const Plane& source, const Plane& target, const PlaneQuantizer& plan) const;
  void encode(const Luma& source, const Quantizer& quantizer, const Plane& coefficients) const;
  void denoise(const Plane& source, const Plane& target, const Shrinkage& shrinkage,
               int shifts) const;

 private:
  Launcher launcher_;
};

}  // namespace cudafilters::cuda

#include "cuda/separable/banded_patches.cuh"

namespace cudafilters::cuda {

BandedForms weighted_forms() {
  return {kBothForms<std::uint8_t, true, true>,
          kBothForms<std::uint8_t, true>,
          {},
          kBothForms<float, true>};
}

}  // namespace cudafilters::cuda

#include "cuda/separable/banded_patches.cuh"

namespace cudafilters::cuda {

BandedForms unweighted_forms() {
  return {kBothForms<std::uint8_t, false, true>,
          kBothForms<std::uint8_t, false>,
          {nullptr, filter_patches<std::uint16_t, true, false, false>},
          kBothForms<float, false>};
}

}  // namespace cudafilters::cuda

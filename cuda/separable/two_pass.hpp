#pragma once

#include "core/separable/passes.hpp"
#include "cuda/runtime/launcher.hpp"
#include "cuda/separable/tap_cache.hpp"

namespace cudafilters::cuda {

/// Takes any taps, however far apart the inputs of an output lie.
class TwoPassFilter {
 public:
  explicit TwoPassFilter(cudaStream_t stream) : launcher_(stream), tables_(stream) {}

  void run(const Pass& pass);

 private:
  struct Table {
    void upload(const Taps& taps, std::monostate /*layout*/, cudaStream_t stream) {
      view = {taps.shape, first.upload(taps.first, stream), weights.upload(taps.weights, stream)};
    }

    TapTable view;
    Scratch<int> first;
    Scratch<float> weights;
  };

  Launcher launcher_;
  TapCache<Table> tables_;
  Scratch<float> between_passes_;
};

}  // namespace cudafilters::cuda

#pragma once

#include <list>

#include "core/separable/taps.hpp"
#include "cuda/runtime.hpp"

namespace cudafilters::cuda {

/// The tap tables of living plans on the device. New ones reuse the memory of those that are gone.
class TapCache {
 public:
  explicit TapCache(cudaStream_t stream) : stream_(stream) {}

  TapTable on_device(const SharedTaps& taps);

 private:
  struct Entry {
    std::weak_ptr<const Taps> taps;
    TapTable table;
    Scratch<int> first;
    Scratch<float> weights;
  };

  cudaStream_t stream_;
  std::list<Entry> entries_;
};

}  // namespace cudafilters::cuda

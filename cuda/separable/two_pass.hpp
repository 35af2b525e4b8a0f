#pragma once

#include "core/separable/passes.hpp"
#include "cuda/runtime/tap_cache.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

/// Takes any taps, however far apart the inputs of an output lie.
class TwoPassFilter {
 public:
  explicit TwoPassFilter(Workspace& workspace) : workspace_(workspace), tables_(workspace) {}

  void run(const Pass& pass);

 private:
  Workspace& workspace_;
  TapCache<DeviceTaps> tables_;
};

}  // namespace cudafilters::cuda

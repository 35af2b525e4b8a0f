#pragma once

#include <array>

#include "core/separable/plan.hpp"
#include "cuda/runtime.hpp"
#include "cuda/tap_cache.hpp"

namespace cudafilters::cuda {

/// Runs separable plans, and keeps their tables and scratch memory.
class Separable {
 public:
  explicit Separable(cudaStream_t stream) : stream_(stream), taps_(stream) {}

  void run(const PlanePlan& plan, const Plane& source, const Plane& target);

 private:
  void run_stage(const Stage& stage, const Plane& source, const Plane& target);

  cudaStream_t stream_;
  TapCache taps_;
  std::array<Scratch<float>, 2> between_stages_;
  Scratch<float> between_passes_;
};

}  // namespace cudafilters::cuda

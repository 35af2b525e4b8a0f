#pragma once

#include <array>

#include "core/separable/plan.hpp"
#include "cpu/executor.hpp"

namespace cudafilters::cpu {

/// Runs separable plans, and keeps their scratch memory.
class Separable {
 public:
  void run(const PlanePlan& plan, const Plane& source, const Plane& target);

 private:
  std::array<Scratch<float>, 2> between_stages_;
  Scratch<float> between_passes_;
};

}  // namespace cudafilters::cpu

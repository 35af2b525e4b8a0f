#pragma once

#include <vector>

#include "core/separable/passes.hpp"
#include "cpu/executor.hpp"

namespace cudafilters::cpu {

/// Runs separable plans.
class Separable {
 public:
  void run(const std::vector<Round>& rounds);

 private:
  void run(const Pass& pass);

  Scratch<float> between_passes_;
};

}  // namespace cudafilters::cpu

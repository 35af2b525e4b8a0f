#pragma once

#include <vector>

#include "cuda/separable/banded.hpp"
#include "cuda/separable/two_pass.hpp"

namespace cudafilters::cuda {

/// Runs separable plans on the tensor cores, and in two plain passes what does not fit them.
class Separable {
 public:
  explicit Separable(cudaStream_t stream) : banded_(stream), two_pass_(stream) {}

  void run(const std::vector<Round>& rounds) {
    for (const Round& round : rounds) {
      for (const Pass& left_over : banded_.run(round)) two_pass_.run(left_over);
    }
  }

 private:
  BandedFilter banded_;
  TwoPassFilter two_pass_;
};

}  // namespace cudafilters::cuda

#pragma once

#include <array>
#include <cstdint>

#include "core/integral/statistics.hpp"
#include "core/integral/tables.hpp"
#include "cuda/luma_packer.hpp"

namespace cudafilters::cuda {

class Integrator {
 public:
  explicit Integrator(cudaStream_t stream) : launcher_(stream), packer_(stream) {}

  void integrate(const Luma& source, const Tables& tables);
  void measure_windows(const WindowTask& task);

 private:
  Launcher launcher_;
  LumaPacker packer_;
  std::array<Scratch<std::byte>, 2> carries_;
  Scratch<std::uint64_t> tables_;
};

}  // namespace cudafilters::cuda

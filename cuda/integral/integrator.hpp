#pragma once

#include <array>
#include <cstdint>

#include "core/integral/operator.hpp"
#include "cuda/runtime/luma_packer.hpp"

namespace cudafilters::cuda {

class Integrator final : public IntegralOperator {
 public:
  explicit Integrator(cudaStream_t stream) : launcher_(stream), packer_(stream) {}

  void integrate(const Luma& source, const Tables& tables) override;
  void measure_windows(const WindowTask& task) override;

 private:
  Launcher launcher_;
  LumaPacker packer_;
  std::array<Scratch<std::byte>, 2> carries_;
  Scratch<std::uint64_t> tables_;
};

}  // namespace cudafilters::cuda

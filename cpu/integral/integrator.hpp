#pragma once

#include "core/integral/floats.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {

class Integrator final : public FloatIntegrator<Executor> {
 public:
  explicit Integrator(BlockPool& memory) : FloatIntegrator(Executor(memory)) {}

  void integrate(const Luma& source, const Tables& tables) override;
  void measure_windows(const WindowTask& task) override;
};

}  // namespace cudafilters::cpu

#pragma once

#include "core/integral/floats.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/runtime/luma_packer.hpp"

namespace cudafilters::cuda {

class Integrator final : public FloatIntegrator<Executor> {
 public:
  explicit Integrator(Workspace& workspace)
      : FloatIntegrator(Executor(workspace)), workspace_(workspace) {}

  void integrate(const Luma& source, const Tables& tables) override;
  void measure_windows(const WindowTask& task) override;

 private:
  Workspace& workspace_;
};

}  // namespace cudafilters::cuda

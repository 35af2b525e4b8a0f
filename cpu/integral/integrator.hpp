#pragma once

#include <cstdint>

#include "core/integral/operator.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {

class Integrator final : public IntegralOperator {
 public:
  void integrate(const Luma& source, const Tables& tables) override;
  void measure_windows(const WindowTask& task) override;

 private:
  Scratch<std::uint64_t> tables_;
};

}  // namespace cudafilters::cpu

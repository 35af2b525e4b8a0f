#pragma once

#include <cstdint>

#include "core/integral/statistics.hpp"
#include "core/integral/tables.hpp"
#include "cpu/executor.hpp"

namespace cudafilters::cpu {

class Integrator {
 public:
  static void integrate(const Luma& source, const Tables& tables);
  void measure_windows(const WindowTask& task);

 private:
  Scratch<std::uint64_t> tables_;
};

}  // namespace cudafilters::cpu

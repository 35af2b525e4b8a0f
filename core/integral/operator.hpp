#pragma once

#include "core/exec/operator.hpp"
#include "core/integral/statistics.hpp"
#include "core/integral/tables.hpp"

namespace cudafilters {

class IntegralOperator : public Operator {
 public:
  /// `tables` are laid out by `tables_for`.
  virtual void integrate(const Luma& source, const Tables& tables) = 0;

  virtual void measure_windows(const WindowTask& task) = 0;
};

}  // namespace cudafilters

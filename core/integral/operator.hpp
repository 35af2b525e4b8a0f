#pragma once

#include "core/exec/operator.hpp"
#include "core/integral/statistics.hpp"
#include "core/integral/tables.hpp"

namespace cudafilters {

struct FloatWindowTask {
  Plane source;
  WindowSettings settings;
  float half_range;  ///< For Sauvola's threshold.
  Plane levels;      ///< The mask, or the statistic rounded and saturated.
  Plane unrounded;   ///< The deviation, or else the mean.
};

class IntegralOperator : public Operator {
 public:
  /// `tables` are laid out by `tables_for`.
  virtual void integrate(const Luma& source, const Tables& tables) = 0;

  virtual void measure_windows(const WindowTask& task) = 0;

  /// The same for a plane of floats, of which those that are not finite count as zero. These tables
  /// are laid out by `float_tables_for`.
  virtual void integrate_floats(const Plane& source, const Tables& tables) = 0;
  virtual void measure_float_windows(const FloatWindowTask& task) = 0;
};

}  // namespace cudafilters

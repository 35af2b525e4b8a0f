#pragma once

#include <vector>

#include "core/denoise/noise.hpp"
#include "core/denoise/shrinkage.hpp"
#include "core/denoise/speck.hpp"
#include "core/denoise/stack.hpp"
#include "core/exec/future.hpp"
#include "core/exec/operator.hpp"

namespace cudafilters {

/// The stacks that start in one frame.
struct StackPass {
  std::vector<StackFrame> frames;  ///< In order of time; at most `kMaxStack`.
  int start;
  int scale;  ///< How often the frames were halved.
  BlockGrid grid;
  ShrinkRule rule;
  float tolerance;    ///< See `PassPlan`.
  NoiseCurves noise;  ///< In the levels of `Colors`. A plane without any is left out.
};

/// The frame before, if there is one, and the way to it.
struct EarlierColors {
  Colors colors;
  Grid<Vec2> flow;
  int shift = 0;  ///< The flow's cells are 2^shift pixels a side.
};

class DenoiseOperator : public Operator {
 public:
  virtual void separate(const Picture& source, const Colors& target) = 0;

  virtual void halve(const Colors& source, const Colors& target) = 0;

  virtual Future<FrameNoise> measure_noise(const Colors& colors, const EarlierColors& earlier) = 0;

  virtual void clear(const NoiseEstimate& estimate) = 0;

  /// Adds to the estimates of the frames that have one.
  virtual void filter(const StackPass& pass) = 0;

  /// Gives `fine` the low frequencies of `coarse`, which is of the same frame halved.
  virtual void adopt(const NoiseEstimate& coarse, const NoiseEstimate& fine) = 0;

  /// Gives the source without its noise.
  virtual void make_pilot(const Colors& source, const NoiseEstimate& noise,
                          const Colors& target) = 0;

  virtual void make_residual(const NoiseEstimate& noise, const Residual& target) = 0;

  /// Takes from the residual of the first plane what is too regular for noise of that level.
  virtual void restore_detail(const Colors& noisy, const NoiseCurve& level,
                              const Residual& residual) = 0;

  /// The target keeps the specks and the drift of the residual. Alpha is copied.
  virtual void subtract(const Picture& source, const Residual& residual, const SpeckFinders& specks,
                        const Picture& target) = 0;
};

}  // namespace cudafilters

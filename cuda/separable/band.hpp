// The taps of one axis as a banded matrix, cut into the 16 x 16 blocks that tensor cores multiply.
#pragma once

#include <vector_types.h>

#include <algorithm>
#include <span>
#include <vector>

#include "core/separable/taps.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

/// Outputs in a tile, and inputs in a block.
inline constexpr int kTileSide = 16;

/// The inputs of a block that one lane holds.
inline constexpr int kLaneInputs = 4;

/// The order of the inputs is free, so four lanes take turns with runs that suit their loads.
/// Runs longer than `kLaneInputs` spread over several blocks, which are then read in one step.
CF_PORTABLE constexpr int blocks_per_step(int run) { return ceil_div(run, kLaneInputs); }

/// The inputs that one tile of outputs reads. With one block to a step, neither end ever
/// moves backward from tile to tile.
struct alignas(16) Window {
  int first;
  int blocks;
  int weights;  ///< The index of its first block of weights.

  [[nodiscard]] CF_PORTABLE int end() const { return first + blocks * kTileSide; }
};

/// A block of weights is 32 fragments, one for each lane. The borders are folded into them, and
/// positions outside the axis have weight zero.
struct BandView {
  const Window* windows;
  int tiles;
  const uint4* weights;
  const uint4* residues;  ///< What rounding to half precision took off; null if nothing.
};

struct BandLayout {
  int run;   ///< The neighbouring inputs that a lane holds.
  int grid;  ///< Windows start a multiple of this apart.

  /// Whether the grid starts at input 0, and not where the first window does.
  bool aligned;

  bool operator==(const BandLayout&) const = default;
};

/// Values that include zero.
struct Range {
  [[nodiscard]] double magnitude() const { return std::max(-low, high); }

  double low;
  double high;
};

/// The most that the positive and the negative weights of one output add up to.
struct WeightTotals {
  void include(std::span<const double> weights, double scale);

  [[nodiscard]] Range sums_over(Range inputs) const {
    return {positive * inputs.low + negative * inputs.high,
            positive * inputs.high + negative * inputs.low};
  }

  double positive = 0;
  double negative = 0;
};

class Band {
 public:
  Band(const Taps& taps, BandLayout layout, Workspace& workspace);

  [[nodiscard]] const BandView& view() const { return view_; }
  [[nodiscard]] const std::vector<Window>& windows() const { return windows_; }

  /// The power of two by which the weights are multiplied, to suit half precision.
  [[nodiscard]] double scale() const { return scale_; }

  /// The largest output from inputs of at most 1.
  [[nodiscard]] double gain() const { return gain_; }

  [[nodiscard]] WeightTotals weights() const { return weights_; }
  [[nodiscard]] WeightTotals residues() const { return residues_; }

 private:
  std::vector<Window> windows_;
  double scale_ = 1;
  double gain_;
  WeightTotals weights_;
  WeightTotals residues_;
  BandView view_{};
  Lease<Window> device_windows_;
  Lease<uint4> device_weights_;
};

}  // namespace cudafilters::cuda

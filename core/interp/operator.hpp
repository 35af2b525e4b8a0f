#pragma once

#include "core/exec/operator.hpp"
#include "core/flow/field.hpp"
#include "core/image/alpha.hpp"

namespace cudafilters {

/// What is spent on a pair of frames.
struct Effort {
  Size finest;     ///< The flow has at most as many cells as this.
  int passes;      ///< Of propagation, on each level.
  int candidates;  ///< Motions for each cell of a new frame.
};

inline constexpr Effort kFastEffort{{480, 270}, 1, 2};
inline constexpr Effort kBalancedEffort{{960, 540}, 2, 6};
inline constexpr Effort kBestEffort{{960, 540}, 4, 10};

/// For flow that is given for each pixel, and is not in doubt.
inline constexpr Effort kGivenFlow{{kMaxFrameSide, kMaxFrameSide}, 2, 1};

/// The side of the square of cells that a cell lands on. With one, pixels also move by whole steps.
enum class Footprint : std::uint8_t { One = 1, Two = 2 };

/// The frame to be made.
struct NewFrame {
  Picture picture;
  float phase;      ///< From 0 at the earlier frame to 1 at the later.
  AlphaMode alpha;  ///< Colours count by their alpha only if it lies in their own plane.

  [[nodiscard]] int weight_channel(int plane) const {
    return weight_channel_of(picture.format->planes[plane], alpha);
  }
};

/// The flow of a pair, and the finest levels of its pyramids, on which a motion is tried.
struct PairMotion {
  Pair<Level> luma;
  FlowField flow;
};

/// Makes frames between the two of a pair.
class InterpOperator : public Operator {
 public:
  virtual void blend(const Pair<Picture>& frames, const NewFrame& target) = 0;

  /// Warps both frames, and blends `count` candidate motions for each cell.
  virtual void interpolate(const Pair<Picture>& frames, const PairMotion& motion, int count,
                           const NewFrame& target) = 0;

  /// Warps the earlier frame alone.
  virtual void push_forward(const Picture& earlier, const PairMotion& motion, Footprint footprint,
                            const NewFrame& target) = 0;
};

}  // namespace cudafilters

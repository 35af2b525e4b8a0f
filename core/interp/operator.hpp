#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "core/exec/future.hpp"
#include "core/exec/operator.hpp"
#include "core/flow/field.hpp"
#include "core/image/alpha.hpp"
#include "core/interp/layers.hpp"

namespace cudafilters {

/// The side of the square of cells that a cell lands on. With one, pixels also move by whole steps.
enum class Footprint : std::uint8_t { One = 1, Two = 2 };

/// What is spent on a new frame.
enum class Synthesis : std::uint8_t {
  Given,  ///< One path for each cell, as the flow is not in doubt.
  Fast,
  Balanced,
  Best,  ///< Also the paths of coarser scales, and six taps.
};

/// The frame to be made.
struct NewFrame {
  Picture picture;
  float phase;      ///< From 0 at the earlier frame to 1 at the later.
  AlphaMode alpha;  ///< Colours count by their alpha only if it lies in their own plane.

  [[nodiscard]] int weight_channel(int plane) const {
    return weight_channel_of(picture.format->planes[plane], alpha);
  }
};

/// What is known of a pair at one level of its pyramids.
struct Scale {
  Pair<Level> luma;
  int depth;  ///< The pyramids'.
  FlowField flow;
  Layers layers;
};

/// The same scale of the pair before or after, which shares a frame with this one.
struct AdjacentLayers {
  Layers layers;
  float ratio;  ///< Of the later pair's interval to the earlier one's.
};

/// A box, which is empty at first.
struct Corners {
  static constexpr float kFar = std::numeric_limits<float>::max();

  CF_PORTABLE void cover(const Corners& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y)};
  }

  Vec2 low{kFar, kFar};
  Vec2 high{-kFar, -kFar};
};

/// Makes frames between the two of a pair.
class InterpOperator : public Operator {
 public:
  virtual void blend(const Pair<Picture>& frames, const NewFrame& target) = 0;

  /// These fill the layers of `scale`: from flow that was estimated, or that is taken as it is.
  virtual void find_layers(const Scale& scale, const std::optional<AdjacentLayers>& past) = 0;
  virtual void accept_flow(const Scale& scale) = 0;

  /// Bends the paths by the next pair too, whose layers were found with these as their past.
  virtual void look_ahead(const Layers& layers, bool has_past, const AdjacentLayers& next) = 0;

  /// Warps both frames. `scales` are the finest first, and each has half the size of the last.
  virtual void interpolate(const Pair<Picture>& frames, std::span<const Scale> scales,
                           Synthesis synthesis, const NewFrame& target) = 0;

  /// Warps the earlier frame alone.
  virtual void push_forward(const Picture& earlier, const Scale& scale, Footprint footprint,
                            const NewFrame& target) = 0;

  /// For boxes that lie within the frame `side`: after any share of the pair's time, their content
  /// has gone at most that share of the way to these.
  virtual Future<std::vector<Corners>> follow_boxes(const Scale& scale, int side,
                                                    std::span<const Rect> boxes) = 0;
};

}  // namespace cudafilters

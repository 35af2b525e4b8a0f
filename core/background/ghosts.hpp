// Finds what differs only because the model is wrong: where something stood when the model began,
// or where the light has changed in one place.
//
// What differs is joined into blobs on a coarse grid, and the outline of each blob votes. A thing
// has an edge there in the frame. A ghost has it in the model, and a patch of light has none.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "core/background/exposure.hpp"
#include "core/background/task.hpp"
#include "core/util/union_find.hpp"

namespace cudafilters {

struct GhostVotes {
  [[nodiscard]] CF_PORTABLE bool is_ghost() const {
    if (voters <= 3 * advancing) return false;
    // A thing that is partly of the ground's colour has a ghost's votes too, but is in rags.
    const bool is_compact = std::uint64_t{outline} * outline <= std::uint64_t{80} * cells;
    return 4 * for_light >= 3 * voters || (is_compact && 2 * for_ghost > 3 * for_thing);
  }

  std::uint32_t cells;
  std::uint32_t outline;  ///< The sides of its cells that face the background.

  // Of those that face more than a small hole: the ones that have only just been covered, and the
  // rest.
  std::uint32_t advancing;
  std::uint32_t voters;

  std::uint32_t for_thing;
  std::uint32_t for_ghost;
  std::uint32_t for_light;
};

struct GhostSurvey {
  /// The side of a cell.
  static int spacing_for(Size frame) {
    constexpr double kMostCells = 1 << 14;
    return std::max(static_cast<int>(std::ceil(std::sqrt(frame.area() / kMostCells))), 2);
  }

  /// A cell is judged by the pixel in its middle.
  struct Pixel {
    int x;
    int y;
  };

  [[nodiscard]] CF_PORTABLE Pixel pixel_of(int column, int row) const {
    return within({column * spacing + spacing / 2, row * spacing + spacing / 2});
  }
  [[nodiscard]] CF_PORTABLE Pixel within(Pixel pixel) const {
    return {clamp(pixel.x, 0, frame.size().width - 1), clamp(pixel.y, 0, frame.size().height - 1)};
  }
  [[nodiscard]] CF_PORTABLE bool exists(int column, int row) const {
    return column >= 0 && column < cells.width && row >= 0 && row < cells.height;
  }
  [[nodiscard]] CF_PORTABLE std::uint32_t index(int column, int row) const {
    return row * cells.width + column;
  }
  [[nodiscard]] CF_PORTABLE bool is_covered(int column, int row) const {
    return exists(column, row) && latest(parents[index(column, row)]) != kUncovered;
  }

  static constexpr std::uint32_t kUncovered = ~std::uint32_t{0};

  ColorReader frame;
  BackgroundModel model;
  int spacing;
  Size cells;
  std::uint32_t* parents;
  GhostVotes* votes;  ///< Of each blob, at its root.
};

struct MarkCovered : GhostSurvey {
  CF_PORTABLE void operator()(int column, int row) const {
    const auto [x, y] = pixel_of(column, row);
    parents[index(column, row)] =
        model.at(x, y).age > 0 && model.of_frame<Exposure>()->lost_ticks == 0 ? index(column, row)
                                                                              : kUncovered;
    votes[index(column, row)] = {};
  }
};

struct JoinCovered : GhostSurvey {
  CF_PORTABLE void operator()(int column, int row) const {
    if (!is_covered(column, row)) return;
    CF_KEEP_LOOP
    for (int i = 0; i < 4; ++i) {
      const int other_column = column + i % 3 - 1;
      const int other_row = row + i / 3 - 1;
      if (is_covered(other_column, other_row)) {
        join(parents, index(column, row), index(other_column, other_row));
      }
    }
  }
};

struct VoteOnGhosts : GhostSurvey {
  struct Colors {
    Triple seen;
    Triple known;
    float variance;
  };

  /// The cells of shadow that may lie round a thing.
  static constexpr int kDeepestEdge = 4;

  /// In levels, and besides that in deviations of the noise.
  static constexpr float kLeastEdge = 9;
  static constexpr float kNoisyEdge = 2.5F;

  /// Each side of a cell has a thread of its own.
  static constexpr int kSides = 4;

  CF_PORTABLE void operator()(int column, int row_and_side) const {
    const int row = row_and_side / kSides;
    const int side = row_and_side % kSides;
    if (!is_covered(column, row)) return;
    GhostVotes& blob = votes[flatten(parents, index(column, row))];
    const Pixel middle = pixel_of(column, row);
    if (side == 0) atomic_add(blob.cells, 1);
    const Pixel way{side < 2 ? 2 * side - 1 : 0, side < 2 ? 0 : 2 * side - 5};
    if (!exists(column + way.x, row + way.y) || is_covered(column + way.x, row + way.y)) return;
    atomic_add(blob.outline, 1);
    if (is_covered(column + 2 * way.x, row + 2 * way.y) ||
        is_covered(column + 3 * way.x, row + 3 * way.y)) {
      return;
    }
    if (model.at(middle.x, middle.y).age < PixelModel::kSettledAge) {
      atomic_add(blob.advancing, 1);
    } else {
      atomic_add(blob.voters, 1);
      vote(middle, way, blob);
    }
  }

  /// Walks in from the background to the first edge that the frame and the model do not share.
  CF_PORTABLE void vote(Pixel middle, Pixel way, GhostVotes& blob) const {
    // Places two strides apart are compared, so that a blurred edge counts too.
    const int stride = clamp(spacing / 2, 2, spacing);
    const auto at = [&](int steps) {
      return mean_along({middle.x + steps * way.x, middle.y + steps * way.y},
                        {way.y * stride, way.x * stride});
    };
    Colors outer = at(spacing + stride);
    Colors between = at(spacing);
    const float least = kLeastEdge + kNoisyEdge * std::sqrt(outer.variance);
    const Triple outermost = minus(outer.seen, outer.known);
    CF_KEEP_LOOP
    for (int steps = spacing - stride; steps >= -kDeepestEdge * spacing; steps -= stride) {
      const Colors inner = at(steps);
      const Triple in_frame = minus(inner.seen, outer.seen);
      const Triple in_model = minus(inner.known, outer.known);
      const float edge = size_of(minus(in_frame, in_model));
      if (edge > least && size_of(in_frame) > 2 * size_of(in_model)) {
        atomic_add(blob.for_thing, 1);
        return;
      }
      // The model has learnt the faint rim of a blurred thing, and has a small edge where that
      // ends.
      if (edge > 2 * least) {
        // Light only scales the ground's own edges.
        atomic_add(size_of(in_model) > 2 * size_of(in_frame) ? blob.for_ghost : blob.for_light, 1);
        return;
      }
      outer = std::exchange(between, inner);
    }
    // A blurred thing still comes in faster than light does.
    if (size_of(minus(minus(between.seen, between.known), outermost)) < 2 * least) {
      atomic_add(blob.for_light, 1);
    }
  }

  /// Of five pixels `step` apart. Fine texture, which a codec keeps or blurs at will, cancels in
  /// it.
  [[nodiscard]] CF_PORTABLE Colors mean_along(Pixel middle, Pixel step) const {
    constexpr int kCount = 5;
    Colors mean{};
    CF_UNROLL
    for (int i = -kCount / 2; i <= kCount / 2; ++i) {
      const auto [x, y] = within({middle.x + i * step.x, middle.y + i * step.y});
      const Triple seen = frame.at(x, y);
      const PixelModel known = model.at(x, y);
      CF_UNROLL
      for (int c = 0; c < 3; ++c) {
        mean.seen[c] += seen[c] * (1.0F / kCount);
        mean.known[c] += known.mean[c] * (1.0F / kCount);
      }
      mean.variance += (known.luma_variance + known.chroma_variance) * (1.0F / (kCount * kCount));
    }
    return mean;
  }

  CF_PORTABLE static Triple minus(const Triple& a, const Triple& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  }

  CF_PORTABLE static float size_of(const Triple& step) {
    return std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]);
  }
};

/// A ghost reaches into the cells round its own.
struct ExpireGhosts : GhostSurvey {
  CF_PORTABLE void operator()(int column, int row) const {
    bool is_near_ghost = false;
    bool is_near_thing = false;
    CF_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int other_column = column + i % 3 - 1;
      const int other_row = row + i / 3 - 1;
      if (!is_covered(other_column, other_row)) continue;
      const bool is_ghost = votes[parents[index(other_column, other_row)]].is_ghost();
      (is_ghost ? is_near_ghost : is_near_thing) = true;
    }
    if (!is_near_ghost || is_near_thing) return;
    const int right = clamp((column + 1) * spacing, 0, frame.size().width);
    const int bottom = clamp((row + 1) * spacing, 0, frame.size().height);
    for (int y = row * spacing; y < bottom; ++y) {
      for (int x = column * spacing; x < right; ++x) model.expire(x, y);
    }
  }
};

}  // namespace cudafilters

// Finds what differs only because the model is wrong: where something stood when the model began,
// or where the light has changed in one place.
//
// What differs is joined into blobs on a coarse grid, and the outline of each blob votes. A thing
// has an edge there in the frame. A ghost has it in the model, and a patch of light has none.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "core/background/operator.hpp"
#include "core/util/union_find.hpp"

namespace cudafilters {

struct GhostVotes {
  [[nodiscard]] CF_PORTABLE bool is_ghost() const {
    const bool has_settled = 5 * settled_cells >= 3 * cells;
    return has_settled && (8 * for_thing <= outline || 2 * for_ghost > 3 * for_thing);
  }

  std::uint32_t cells;
  std::uint32_t settled_cells;
  std::uint32_t outline;  ///< The sides of its cells that face the background. Each has a vote.
  std::uint32_t for_thing;
  std::uint32_t for_ghost;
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
    parents[index(column, row)] = model.at(x, y).age > 0 ? index(column, row) : kUncovered;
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

  /// Anything that passes is younger.
  static constexpr int kSettledAge = 3;

  /// The cells of shadow that may lie round a thing.
  static constexpr int kDeepestEdge = 4;

  /// In levels, and besides that in deviations of the noise.
  static constexpr float kLeastEdge = 12;
  static constexpr float kNoisyEdge = 2.5F;

  /// Each side of a cell has a thread of its own.
  static constexpr int kSides = 4;

  CF_PORTABLE void operator()(int column, int row_and_side) const {
    const int row = row_and_side / kSides;
    const int side = row_and_side % kSides;
    if (!is_covered(column, row)) return;
    GhostVotes& blob = votes[flatten(parents, index(column, row))];
    const Pixel middle = pixel_of(column, row);
    if (side == 0) {
      atomic_add(blob.cells, 1);
      if (model.at(middle.x, middle.y).age >= kSettledAge) atomic_add(blob.settled_cells, 1);
    }
    const Pixel way{side < 2 ? 2 * side - 1 : 0, side < 2 ? 0 : 2 * side - 5};
    if (exists(column + way.x, row + way.y) && !is_covered(column + way.x, row + way.y)) {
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
    atomic_add(blob.outline, 1);
    CF_KEEP_LOOP
    for (int steps = spacing - stride; steps >= -kDeepestEdge * spacing; steps -= stride) {
      const Colors inner = at(steps);
      const Triple in_frame = minus(inner.seen, outer.seen);
      const Triple in_model = minus(inner.known, outer.known);
      if (size_of(minus(in_frame, in_model)) > least) {
        if (size_of(in_frame) > 2 * size_of(in_model)) atomic_add(blob.for_thing, 1);
        if (size_of(in_model) > 2 * size_of(in_frame)) atomic_add(blob.for_ghost, 1);
        return;
      }
      // A thing may lie in its shadow. What fades in brighter is a light, or a shadow that has
      // gone.
      if (inner.seen[0] - inner.known[0] > 2 * least) return;
      outer = std::exchange(between, inner);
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

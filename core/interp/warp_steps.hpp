// The steps that move pixels into a new frame.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/interp/candidate_steps.hpp"
#include "core/interp/tile_sum.hpp"

namespace cudafilters {

/// Where the pixels of one plane lie among the cells of the flow.
class CellMap {
 public:
  /// A cell is 2^shift luma pixels a side.
  CellMap(int shift, const PlaneFormat& plane)
      : shift_(shift),
        step_x_(plane.subsampling.x),
        step_y_(plane.subsampling.y),
        cell_{static_cast<float>(1 << shift) / static_cast<float>(step_x_),
              static_cast<float>(1 << shift) / static_cast<float>(step_y_)} {}

  [[nodiscard]] CF_PORTABLE int column(int x) const { return x * step_x_ >> shift_; }
  [[nodiscard]] CF_PORTABLE int row(int y) const { return y * step_y_ >> shift_; }
  [[nodiscard]] CF_PORTABLE Vec2 in_pixels(Vec2 motion) const {
    return {motion.x * cell_.x, motion.y * cell_.y};
  }
  [[nodiscard]] bool holds_tile(int side) const {
    return side * std::max(step_x_, step_y_) <= 1 << shift_;
  }

 private:
  int shift_;
  int step_x_;
  int step_y_;
  Vec2 cell_;
};

template <class Sample, int Channels, int Taps, class Function>
void with_tile_of(const CellMap& cells, const Function& function) {
  if constexpr (Taps == kSharpTaps) {
    function(TileSum<Sample, Channels, 1, Taps>());
  } else if (Channels == 1 && cells.holds_tile(4)) {
    function(TileSum<Sample, 1, 4, Taps>());
  } else if (cells.holds_tile(2)) {
    function(TileSum<Sample, Channels, 2, Taps>());
  } else {
    function(TileSum<Sample, Channels, 1, Taps>());
  }
}

/// Calls `function` with the largest `TileSum` for `plane` that fits a cell and the registers.
template <int Taps, class Function>
void with_tile(const Plane& plane, const CellMap& cells, const Function& function) {
  with_channel_count(plane.channels, [&](auto channels) {
    constexpr int kChannels = decltype(channels)::value;
    if (plane.sample.bytes() == 1) {
      with_tile_of<std::uint8_t, kChannels, Taps>(cells, function);
    } else if constexpr (kChannels <= 2) {  // No pixel has more than four bytes.
      with_tile_of<std::uint16_t, kChannels, Taps>(cells, function);
    }
  });
}

struct Recipes {
  Grid<Recipe> cells;
  Candidates candidates;
  PerCandidate<ShortVec2> weights;
};

/// Samples both frames as the recipe of a tile's cell says.
template <class Tile>
struct WarpTile {
  Pair<Plane> sources;
  CellMap cells;
  Recipes recipes;
  float phase;
  Plane target;
  int weight_channel;

  CF_PORTABLE void operator()(int x, int y) const {
    // A frame that counts for less than this, against the other, is not read.
    constexpr float kBlind = 0.01F;
    const int left = x * Tile::kSide;
    const int top = y * Tile::kSide;
    const int column = cells.column(left);
    const int row = cells.row(top);
    Recipe recipe = recipes.cells(column, row);
    Tile tile(weight_channel);
    // Each turn puts the next path into the recipe, so that the sampling is compiled once.
    for (int i = 0;;) {
      CF_KEEP_LOOP
      for (int side = 0; side < 2; ++side) {
        const float weight = side == 0 ? recipe.weights.x : recipe.weights.y;
        if (std::abs(weight) <= kBlind * recipe.weights.length()) continue;
        if (const Vec2 way = cells.in_pixels(recipe.path.to(side)); way.length() < kAtRest) {
          tile.add_in_place(sources[side], left, top, weight);
        } else {
          tile.add(sources[side], point(left, top) + way, weight);
        }
      }
      if (recipe.others == Recipe::kCrossed) {
        recipe = {{recipe.path.onward, recipe.path.back}, -recipe.weights, recipe.fade, 0};
      } else if (recipe.others != 0) {
        while ((recipe.others >> i & 1) == 0) ++i;
        recipe = {recipes.candidates.all[i](column, row), recipes.weights[i](column, row).get(),
                  recipe.fade, recipe.others & (recipe.others - 1)};
      } else if (recipe.fade > 0) {
        recipe = {{}, Vec2{1 - phase, phase} * recipe.fade, 0, 0};
      } else {
        break;
      }
    }
    tile.write(target, left, top);
  }
};

/// Pushes the earlier frame alone along its flow.
template <class Tile>
struct PushTile {
  Plane source;
  CellMap cells;
  Arrivals arrivals;
  Plane target;
  int weight_channel;
  bool by_whole_pixels;

  CF_PORTABLE void operator()(int x, int y) const {
    const int left = x * Tile::kSide;
    const int top = y * Tile::kSide;
    const Vec2 way = -cells.in_pixels(arrivals(0, cells.column(left), cells.row(top)).path.back);
    Tile tile(weight_channel);
    tile.add(source, point(left, top) - (by_whole_pixels ? rounded(way) : way), 1);
    tile.write(target, left, top);
  }
};

}  // namespace cudafilters

// The steps that write the pixels of a new frame.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/interp/motion_steps.hpp"
#include "core/interp/tile_sum.hpp"

namespace cudafilters {

struct BlendPixel {
  Pair<Plane> sources;
  float phase;
  Plane target;
  int weight_channel;

  CF_PORTABLE void operator()(int x, int y) const {
    const auto level = [&](int side, int channel) {
      return static_cast<float>(sources[side].level(x, y, channel));
    };
    float color_phase = phase;
    if (weight_channel != kNoChannel) {
      const float earlier = opacity_of(level(0, weight_channel), target.sample);
      const float later = opacity_of(level(1, weight_channel), target.sample);
      color_phase = phase * later / mix(earlier, later, phase);
    }
    for (int channel = 0; channel < target.channels; ++channel) {
      const float share = channel == weight_channel ? phase : color_phase;
      target.set_level(
          x, y, channel,
          nearest_level(mix(level(0, channel), level(1, channel), share), target.sample));
    }
  }
};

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

template <class Sample, int Channels, class Function>
void with_tile_of(const CellMap& cells, const Function& function) {
  if (Channels == 1 && cells.holds_tile(4)) {
    function(TileSum<Sample, 1, 4>());
  } else if (cells.holds_tile(2)) {
    function(TileSum<Sample, Channels, 2>());
  } else {
    function(TileSum<Sample, Channels, 1>());
  }
}

/// Calls `function` with the largest `TileSum` for `plane` that fits a cell and the registers.
template <class Function>
void with_tile(const Plane& plane, const CellMap& cells, const Function& function) {
  with_channel_count(plane.channels, [&](auto channels) {
    constexpr int kChannels = decltype(channels)::value;
    if (plane.sample.bytes() == 1) {
      with_tile_of<std::uint8_t, kChannels>(cells, function);
    } else if constexpr (kChannels <= 2) {  // No pixel has more than four bytes.
      with_tile_of<std::uint16_t, kChannels>(cells, function);
    }
  });
}

/// Samples both frames along each candidate, and blends the results.
template <class Tile>
struct WarpTile {
  Pair<Plane> sources;
  CellMap cells;
  Candidates candidates;
  Evidence evidence;
  float phase;
  Plane target;
  int weight_channel;

  CF_PORTABLE void operator()(int x, int y) const {
    // Candidates this close to the first join it. In most of a picture all do.
    constexpr float kSameMotion = 1;
    const int left = x * Tile::kSide;
    const int top = y * Tile::kSide;
    const int column = cells.column(left);
    const int row = cells.row(top);
    const float sight = evidence[0](column, row);
    const float later_share = mix(phase, sight > 0 ? 1.0F : 0.0F, std::abs(sight));
    const Vec2 first = cells.in_pixels(candidates(0, column, row));

    Tile tile(weight_channel);
    Vec2 joined_offset;
    float joined_weight = 0;
    for (int i = candidates.count - 1; i >= 0; --i) {
      Vec2 motion = cells.in_pixels(candidates(i, column, row));
      float weight = candidates.count > 1 ? evidence[1 + i](column, row) : 1;
      if ((motion - first).length() <= kSameMotion) {
        joined_offset = joined_offset + (motion - first) * weight;
        joined_weight += weight;
        if (i > 0) continue;
        weight = joined_weight;
        motion = first + joined_offset * (1 / weight);
      }
      follow(tile, point(left, top), motion, later_share, weight);
    }
    tile.write(target, left, top);
  }

 private:
  CF_PORTABLE void follow(Tile& tile, Vec2 corner, Vec2 motion, float later_share,
                          float weight) const {
    const Vec2 before = corner - motion * phase;
    const Vec2 after = before + motion;
    const auto reaches = [&](Vec2 place) {
      return shows({target.width - Tile::kSide + 1, target.height - Tile::kSide + 1}, place);
    };
    // What enters or leaves the frame is taken from the side that shows it.
    if (reaches(before) != reaches(after)) later_share = reaches(after) ? 1 : 0;
    for (int side = 0; side < 2; ++side) {
      tile.add(sources[side], side == 0 ? before : after,
               weight * (side == 0 ? 1 - later_share : later_share));
    }
  }
};

/// Pushes the earlier frame alone along its flow.
template <class Tile>
struct PushTile {
  Plane source;
  CellMap cells;
  Grid<Arrival> arrivals;
  Grid<Vec2> flow;
  float phase;
  Plane target;
  int weight_channel;
  bool by_whole_pixels;

  CF_PORTABLE void operator()(int x, int y) const {
    const int left = x * Tile::kSide;
    const int top = y * Tile::kSide;
    const Vec2 motion =
        cells.in_pixels(carried(arrivals, flow, cells.column(left), cells.row(top)));
    Tile tile(weight_channel);
    tile.add(source,
             point(left, top) - (by_whole_pixels ? rounded(motion * phase) : motion * phase), 1);
    tile.write(target, left, top);
  }
};

}  // namespace cudafilters

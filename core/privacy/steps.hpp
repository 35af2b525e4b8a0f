// The three steps of a `BoxBlurPlan`, each for all boxes and planes at once.
#pragma once

#include <array>
#include <cstdint>

#include "core/privacy/plan.hpp"

namespace cudafilters {

/// The cells that share a row of nodes, whatever its length.
inline constexpr int kNodeRowCells = 256;

/// The plan's tables in the executor's memory.
struct BoxTables {
  const BlurredBox* boxes;
  const float* masses;
  const int* node_rows;
  float* scratch;

  [[nodiscard]] CF_PORTABLE const BoxPlane& plane_of(int node_row) const {
    return boxes[node_rows[node_row] / kMaxPlanes].planes[node_rows[node_row] % kMaxPlanes];
  }

  /// The Gaussian at a node, of `Count` values that `read(sample)` gives. It is summed by parts,
  /// which replicates the edges and keeps a flat box exactly flat.
  template <int Count, class Read>
  [[nodiscard]] CF_PORTABLE std::array<float, Count> blur(NodeAxis axis, int node,
                                                          Read read) const {
    const int centre = (node - 1) * axis.spacing;
    const int first = limit(centre - axis.radius, 0, axis.length - 1);
    const int last = limit(centre + axis.radius, 0, axis.length - 1);
    std::array<float, Count> sums{};
    std::array<float, Count> values = read(first);
    CF_UNROLL_EIGHTFOLD
    for (int i = first; i < last; ++i) {
      const std::array<float, Count> next = read(i + 1);
      const float mass = masses[axis.mass + i - centre];
      CF_UNROLL
      for (int k = 0; k < Count; ++k) sums[k] += (values[k] - next[k]) * mass;
      values = next;
    }
    CF_UNROLL
    for (int k = 0; k < Count; ++k) sums[k] += values[k];
    return sums;
  }
};

/// A cell takes `Run` neighbouring samples at a time.
template <class Sample, int Run>
struct BlurColumns {
  BoxTables tables;
  std::array<Plane, kMaxPlanes> source;

  CF_PORTABLE void operator()(int cell, int node_row) const {
    const BoxPlane& box = tables.plane_of(node_row);
    const int samples = box.x.length * source[box.plane].channels;
    const int in_runs = samples / Run * Run;
    for (int first = cell * Run; first < in_runs; first += kNodeRowCells * Run) {
      blur<Run>(box, node_row - box.first_row, first);
    }
    // The last cells have the fewest runs.
    const int single = in_runs + kNodeRowCells - 1 - cell;
    if (single < samples) blur<1>(box, node_row - box.first_row, single);
  }

 private:
  template <int Count>
  CF_PORTABLE void blur(const BoxPlane& box, int row, int first) const {
    const Plane plane = source[box.plane];
    const int left = box.x.begin * plane.channels + first;
    const int top = box.y.begin;
    const auto sums = tables.blur<Count>(box.y, row, [&](int y) {
      const Sample* stored = plane.row<Sample>(top + y) + left;
      std::array<float, Count> levels;
      CF_UNROLL
      for (int k = 0; k < Count; ++k) {
        levels[k] = stored[k] >> (sizeof(Sample) == 1 ? 0 : plane.sample.shift);
      }
      return levels;
    });
    const int results = box.columns + row * box.x.length * plane.channels + first;
    CF_UNROLL
    for (int k = 0; k < Count; ++k) tables.scratch[results + k] = sums[k];
  }
};

struct BlurRows {
  BoxTables tables;
  std::array<Plane, kMaxPlanes> source;

  CF_PORTABLE void operator()(int cell, int node_row) const {
    const BoxPlane& box = tables.plane_of(node_row);
    const int channels = source[box.plane].channels;
    const int row = node_row - box.first_row;
    const int values = box.x.nodes * channels;
    for (int i = cell; i < values; i += kNodeRowCells) {
      const int first = box.columns + row * box.x.length * channels + i % channels;
      tables.scratch[box.grid + row * values + i] = tables.blur<1>(box.x, i / channels, [&](int x) {
        return std::array{tables.scratch[first + x * channels]};
      })[0];
    }
  }
};

/// A quadratic B-spline over three nodes.
struct Spline {
  CF_PORTABLE Spline(const NodeAxis& axis, int position) {
    const int sample = position - axis.begin;
    first = (sample + axis.spacing / 2) / axis.spacing;
    if (axis.spacing == 1) return;
    const float t =
        static_cast<float>(sample - first * axis.spacing) / static_cast<float>(axis.spacing);
    weights = {(0.5F - t) * (0.5F - t) / 2, 0.75F - t * t, (0.5F + t) * (0.5F + t) / 2};
  }

  int first = 0;
  std::array<float, 3> weights{0, 1, 0};
};

/// A cell is a luma pixel of a tile, and the chroma that starts there. The box with the greatest
/// claim decides a pixel alone, so that overlaps give the same result in any order.
template <class Sample>
struct BlendBoxes {
  BoxTables tables;
  const BoxTile* tiles;
  const int* listed;
  std::array<Plane, kMaxPlanes> source;
  std::array<Plane, kMaxPlanes> target;
  std::array<PlaneFormat, kMaxPlanes> formats;
  int row_pitch;
  bool target_is_blurred;
  bool invert;

  CF_PORTABLE void operator()(int column, int row) const {
    const BoxTile tile = tiles[row / kBoxTileSide];
    const int x = tile.x + column;
    const int y = tile.y + row % kBoxTileSide;
    for (int i = 0; i < kMaxPlanes && formats[i].channels > 0; ++i) {
      // Steps are 1 or 2.
      const int shift_x = formats[i].step_x - 1;
      const int shift_y = formats[i].step_y - 1;
      if ((x & shift_x) == 0 && (y & shift_y) == 0 && x >> shift_x < target[i].width &&
          y >> shift_y < target[i].height) {
        blend(tile, i, x >> shift_x, y >> shift_y);
      }
    }
  }

 private:
  using Levels = std::array<float, kMaxChannels>;

  CF_PORTABLE void blend(const BoxTile& tile, int plane, int x, int y) const {
    const float centre_x =
        (static_cast<float>(x) + 0.5F) * static_cast<float>(formats[plane].step_x);
    const float centre_y =
        (static_cast<float>(y) + 0.5F) * static_cast<float>(formats[plane].step_y * row_pitch);
    const BlurredBox* owner = nullptr;
    float claim = 0;
    for (int i = tile.begin; i < tile.end && claim < 1; ++i) {
      const BlurredBox& box = tables.boxes[listed[i]];
      if (const float own = box.outline.claim(centre_x, centre_y); own > claim) {
        claim = own;
        owner = &box;
      }
    }
    const float share = invert ? 1 - claim : claim;
    if (share == (target_is_blurred ? 1 : 0)) return;

    const int channels = formats[plane].channels;
    const SampleType type = target[plane].sample;
    const int first = x * channels;
    const Sample* const sharp = source[plane].row<Sample>(y) + first;
    Sample* const result = target[plane].row<Sample>(y) + first;
    const Levels from_nodes =
        target_is_blurred ? Levels{} : between_nodes(owner->planes[plane], channels, x, y);
    CF_UNROLL
    for (int k = 0; k < kMaxChannels; ++k) {
      if (k >= channels) break;
      const float blurred = target_is_blurred ? result[k] >> type.shift : from_nodes[k];
      const auto level = static_cast<float>(sharp[k] >> type.shift);
      result[k] = share > 0 ? nearest_level(level + share * (blurred - level), type) << type.shift
                            : sharp[k];
    }
  }

  [[nodiscard]] CF_PORTABLE Levels between_nodes(const BoxPlane& box, int channels, int x,
                                                 int y) const {
    const Spline across(box.x, x);
    const Spline down(box.y, y);
    Levels sums{};
    CF_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int node =
          box.grid + ((down.first + i / 3) * box.x.nodes + across.first + i % 3) * channels;
      const float weight = down.weights[i / 3] * across.weights[i % 3];
      CF_UNROLL
      for (int k = 0; k < kMaxChannels; ++k) {
        if (k < channels) sums[k] += weight * tables.scratch[node + k];
      }
    }
    return sums;
  }
};

}  // namespace cudafilters

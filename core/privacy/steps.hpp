// The three steps of a `BoxBlurPlan`, each for all boxes and planes at once.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/privacy/plan.hpp"

namespace cudafilters {

/// The cells that share a row of nodes, whatever its length, if each takes `Run` samples.
template <int Run>
inline constexpr int kNodeRowCells = 1024 / Run;

/// The plan's tables in the executor's memory.
struct BoxTables {
  const BlurredBox* boxes;
  const float* masses;
  const int* node_rows;
  const BoxTile* tiles;
  const int* listed;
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
    CF_UNROLL_PARTLY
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
    for (int first = cell * Run; first < in_runs; first += kNodeRowCells<Run> * Run) {
      blur<Run>(box, node_row - box.first_row, first);
    }
    // The last cells have the fewest runs.
    const int single = in_runs + kNodeRowCells<Run> - 1 - cell;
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
      CF_VECTORIZE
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

template <int Run>
struct BlurRows {
  BoxTables tables;
  std::array<Plane, kMaxPlanes> source;

  CF_PORTABLE void operator()(int cell, int node_row) const {
    const BoxPlane& box = tables.plane_of(node_row);
    const int channels = source[box.plane].channels;
    const int row = node_row - box.first_row;
    const int values = box.x.nodes * channels;
    for (int i = cell; i < values; i += kNodeRowCells<Run>) {
      const int first = box.columns + row * box.x.length * channels + i % channels;
      tables.scratch[box.grid + row * values + i] = tables.blur<1>(box.x, i / channels, [&](int x) {
        return std::array{tables.scratch[first + x * channels]};
      })[0];
    }
  }
};

/// A quadratic B-spline over three nodes.
struct Spline {
  CF_PORTABLE Spline(const NodeAxis& axis, int sample) {
    const float position = static_cast<float>(sample - axis.begin) * axis.per_sample;
    first =
        static_cast<int>(position + 0.5F);  // NOLINT(bugprone-incorrect-roundings): never negative.
    if (axis.spacing == 1) return;
    const float t = position - static_cast<float>(first);
    weights = {(0.5F - t) * (0.5F - t) / 2, 0.75F - t * t, (0.5F + t) * (0.5F + t) / 2};
  }

  int first = 0;
  std::array<float, 3> weights{0, 1, 0};
};

/// The blur along one row of a plane. Neighbouring pixels mostly lie between the same nodes.
template <int Channels>
class BlurredRow {
 public:
  using Levels = std::array<float, Channels>;

  CF_PORTABLE BlurredRow(const float* scratch, int y) : scratch_(scratch), y_(y) {}

  CF_PORTABLE Levels at(const BoxPlane& box, int x) {
    const Spline across(box.x, x);
    if (&box != box_ || across.first != first_) load(box, across.first);
    Levels levels;
    CF_UNROLL
    for (int k = 0; k < Channels; ++k) {
      levels[k] = across.weights[0] * nodes_[0][k] + across.weights[1] * nodes_[1][k] +
                  across.weights[2] * nodes_[2][k];
    }
    return levels;
  }

 private:
  CF_PORTABLE void load(const BoxPlane& box, int first) {
    box_ = &box;
    first_ = first;
    nodes_ = {};
    const Spline down(box.y, y_);
    CF_UNROLL
    for (int i = 0; i < 9; ++i) {
      const int node = box.grid + ((down.first + i / 3) * box.x.nodes + first + i % 3) * Channels;
      CF_UNROLL
      for (int k = 0; k < Channels; ++k) {
        nodes_[i % 3][k] += down.weights[i / 3] * scratch_[node + k];
      }
    }
  }

  const float* scratch_;
  int y_;
  const BoxPlane* box_ = nullptr;
  int first_ = 0;
  std::array<Levels, 3> nodes_{};
};

/// A cell is `Run` luma pixels in a row of a tile, and the chroma that starts there. The box with
/// the greatest claim decides a pixel alone, so that overlaps give the same result in any order.
template <class Sample, int Run>
struct BlendBoxes {
  BoxTables tables;
  std::array<Plane, kMaxPlanes> source;
  std::array<Plane, kMaxPlanes> target;
  std::array<PlaneFormat, kMaxPlanes> formats;
  int row_pitch;
  bool target_is_blurred;
  bool invert;

  CF_PORTABLE void operator()(int cell, int row) const {
    const BoxTile tile = tables.tiles[row / kBoxTileSide];
    const int x = tile.x + cell * Run;
    const int y = tile.y + row % kBoxTileSide;
    for (int i = 0; i < kMaxPlanes && formats[i].channels > 0; ++i) {
      // Steps are 1 or 2.
      const int shift_x = formats[i].step_x - 1;
      const int shift_y = formats[i].step_y - 1;
      if ((y & shift_y) != 0 || y >> shift_y >= target[i].height) continue;
      const int begin = x >> shift_x;
      const int end = std::min((x + Run) >> shift_x, target[i].width);
      switch (formats[i].channels) {
        case 1:
          blend<1>(tile, i, begin, end, y >> shift_y);
          break;
        case 2:
          blend<2>(tile, i, begin, end, y >> shift_y);
          break;
        case 3:
          blend<3>(tile, i, begin, end, y >> shift_y);
          break;
        default:
          blend<kMaxChannels>(tile, i, begin, end, y >> shift_y);
      }
    }
  }

 private:
  struct Claim {
    const BlurredBox* box;
    float share;
  };

  [[nodiscard]] CF_PORTABLE Claim greatest_claim(const BoxTile& tile, float x, float y) const {
    Claim greatest{nullptr, 0};
    for (int i = tile.begin; i < tile.end && greatest.share < 1; ++i) {
      const BlurredBox& box = tables.boxes[tables.listed[i]];
      const float share = box.outline.claim(x, y);
      if (share > greatest.share) greatest = {&box, share};
    }
    return greatest;
  }

  template <int Channels>
  CF_PORTABLE void blend(const BoxTile& tile, int plane, int begin, int end, int y) const {
    const auto step_x = static_cast<float>(formats[plane].step_x);
    const float centre_y =
        (static_cast<float>(y) + 0.5F) * static_cast<float>(formats[plane].step_y * row_pitch);
    const SampleType type = sizeof(Sample) == 1 ? SampleType{} : target[plane].sample;
    const Sample* const sharp = source[plane].row<Sample>(y);
    auto* const result = target[plane].row<Sample>(y);
    BlurredRow<Channels> row(tables.scratch, y);

    for (int x = begin; x < end; ++x) {
      const Claim claim = greatest_claim(tile, (static_cast<float>(x) + 0.5F) * step_x, centre_y);
      const float share = invert ? 1 - claim.share : claim.share;
      if (share == (target_is_blurred ? 1 : 0)) continue;
      const auto from_nodes =
          target_is_blurred ? std::array<float, Channels>{} : row.at(claim.box->planes[plane], x);
      CF_UNROLL
      for (int k = 0; k < Channels; ++k) {
        const int i = x * Channels + k;
        const float blurred = target_is_blurred ? result[i] >> type.shift : from_nodes[k];
        const auto level = static_cast<float>(sharp[i] >> type.shift);
        result[i] = share > 0 ? nearest_level(level + share * (blurred - level), type) << type.shift
                              : sharp[i];
      }
    }
  }
};

}  // namespace cudafilters

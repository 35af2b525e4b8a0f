#include "cuda/separable/band.hpp"

#include <cuda_fp16.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <unordered_map>

namespace cudafilters::cuda {
namespace {

constexpr int kLanes = 32;

int outputs_in(const TapShape& shape, int tile) {
  return std::min(kTileSide, shape.out_size - tile * kTileSide);
}

/// The lowest and highest input that a tile reads, before the border is applied.
std::pair<int, int> reach_of(const TapTable& taps, int tile) {
  const int output = tile * kTileSide;
  return {taps.first_input(output),
          taps.first_input(output + outputs_in(taps.shape, tile) - 1) + taps.shape.count - 1};
}

std::vector<Window> place_windows(const TapTable& taps, BandLayout layout) {
  const int tiles = ceil_div(taps.shape.out_size, kTileSide);
  std::vector<int> lowest(tiles, taps.shape.in_size);
  std::vector<int> highest(tiles, 0);
  for (int tile = 0; tile < tiles; ++tile) {
    const auto [low, high] = reach_of(taps, tile);
    for (int input = low; input <= high; ++input) {
      lowest[tile] = std::min(lowest[tile], taps.shape.source_index(input));
      highest[tile] = std::max(highest[tile], taps.shape.source_index(input));
    }
  }
  std::inclusive_scan(lowest.rbegin(), lowest.rend(), lowest.rbegin(), std::ranges::min);
  std::inclusive_scan(highest.begin(), highest.end(), highest.begin(), std::ranges::max);

  const int step = kTileSide * blocks_per_step(layout.run);
  const int origin = layout.aligned ? 0 : std::min(taps.first_input(0), 0);
  std::vector<Window> windows;
  for (int tile = 0; tile < tiles; ++tile) {
    const int first = lowest[tile] - (lowest[tile] - origin) % layout.grid;
    windows.push_back({first, round_up(highest[tile] + 1 - first, step) / kTileSide, 0});
  }
  return windows;
}

/// Equal for tiles whose weights are equal. Empty for a tile that meets the border.
std::optional<std::array<int, 3>> pattern_of(const TapTable& taps, int tile, const Window& window) {
  const auto [low, high] = reach_of(taps, tile);
  if (low < 0 || high >= taps.shape.in_size || outputs_in(taps.shape, tile) < kTileSide) {
    return std::nullopt;
  }
  return std::array{tile * kTileSide % taps.shape.period, low - window.first, window.blocks};
}

/// Collects blocks of weights in the order of the A operand of mma.m16n8k16.
struct Fragments {
  using Fragment = std::array<__half, 8>;

  /// Returns the index of the tile's first block. Tiles with equal weights share them, so that they
  /// stay in the cache.
  int add_tile(const TapTable& taps, int tile, const Window& window) {
    const std::size_t start = weights.size();
    weights.resize(start + static_cast<std::size_t>(window.blocks) * kLanes, Fragment{});
    residues.resize(weights.size(), Fragment{});
    std::vector<double> row(window.end() - window.first);
    for (int i = 0; i < outputs_in(taps.shape, tile); ++i) {
      const int output = tile * kTileSide + i;
      const int first = taps.first_input(output);
      const float* tap = taps.weights_of(output);
      std::ranges::fill(row, 0);
      for (int k = 0; k < taps.shape.count; ++k) {
        row[taps.shape.source_index(first + k) - window.first] += tap[k] * scale;
      }
      weight_totals.include(row, scale);
      add_row(start, i, row);
      residue_totals.include(row, scale);
    }

    std::string content;
    for (const auto* part : {&weights, &residues}) {
      const auto bytes = std::as_bytes(std::span(*part).subspan(start));
      content.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    }
    const auto [place, is_new] = places.try_emplace(std::move(content), start / kLanes);
    if (!is_new) {
      weights.resize(start);
      residues.resize(start);
    }
    return place->second;
  }

  /// Leaves the residues in `row`.
  void add_row(std::size_t start, int output, std::vector<double>& row) {
    for (int input = 0; input < std::ssize(row); ++input) {
      if (row[input] == 0) continue;
      const int lane = output % 8 * 4 + input / run % 4;
      const int held = input / (4 * run) * run + input % run;  // How many the lane holds before it.
      const int place = held % kLaneInputs / 2 * 4 + output / 8 * 2 + held % 2;
      const std::size_t index = start + (held / kLaneInputs * kLanes + lane);
      weights[index][place] = __float2half(static_cast<float>(row[input]));
      row[input] -= __half2float(weights[index][place]);
      residues[index][place] = __float2half(static_cast<float>(row[input]));
    }
  }

  int run;
  double scale;
  std::vector<Fragment> weights;
  std::vector<Fragment> residues;
  std::unordered_map<std::string, int> places;
  WeightTotals weight_totals{};
  WeightTotals residue_totals{};
};

}  // namespace

void WeightTotals::include(std::span<const double> weights, double scale) {
  WeightTotals own;
  for (const double weight : weights) (weight > 0 ? own.positive : own.negative) += weight / scale;
  positive = std::max(positive, own.positive);
  negative = std::min(negative, own.negative);
}

Band::Band(const Taps& taps, BandLayout layout, Workspace& workspace) : gain_(taps.gain()) {
  // An input of at most 1 then gives a sum below 2^15, which a half can hold.
  scale_ = gain_ > 0 ? std::ldexp(1, 14 - std::ilogb(gain_)) : 1;

  const TapTable table = taps.table();
  windows_ = place_windows(table, layout);
  Fragments fragments{
      .run = layout.run, .scale = scale_, .weights = {}, .residues = {}, .places = {}};
  std::map<std::array<int, 3>, int> known;
  for (int tile = 0; tile < std::ssize(windows_); ++tile) {
    Window& window = windows_[tile];
    const auto pattern = pattern_of(table, tile, window);
    const auto same = pattern ? known.find(*pattern) : known.end();
    window.weights = same != known.end() ? same->second : fragments.add_tile(table, tile, window);
    if (pattern) known.emplace(*pattern, window.weights);
  }
  weights_ = fragments.weight_totals;
  residues_ = fragments.residue_totals;
  const bool has_residues = residues_.positive > residues_.negative;

  std::vector<uint4> words;
  for (const auto* part : {&fragments.weights, &fragments.residues}) {
    for (const Fragments::Fragment& fragment : *part) {
      words.push_back(std::bit_cast<uint4>(fragment));
    }
  }
  device_weights_ = workspace.upload<uint4>(words);
  device_windows_ = workspace.upload<Window>(windows_);
  const uint4* weights = device_weights_.get();
  view_ = {.windows = device_windows_.get(),
           .tiles = static_cast<int>(windows_.size()),
           .weights = weights,
           .residues = has_residues ? weights + fragments.weights.size() : nullptr};
}

}  // namespace cudafilters::cuda

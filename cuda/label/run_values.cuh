// From a tile's runs to what is known of their regions.
#pragma once

#include <array>

#include "cuda/label/tiles.cuh"

namespace cudafilters::cuda {

template <bool ByLevel>
using RunCache = RunCells<ByLevel ? kTuning.cached_level_runs : kMostRuns<false>>;

/// `convert(value)` of each run's region. Where shared memory is short, the last runs of a tile
/// that is nearly all noise are looked up anew each time.
template <bool ByLevel, class Convert>
class RunValues {
 public:
  /// All threads make it together, and a barrier has to follow.
  __device__ RunValues(const Tile& tile, int runs, RunCache<ByLevel>& cache, Convert convert)
      : tile_(tile), cache_(cache), convert_(convert) {
    constexpr int kInFlight = 4;
    static_assert(kCached % (kInFlight * kTileWords) == 0);
    if constexpr (kCachesPart) runs = min(runs, kCached);
    for (int first = own_word(); first < runs; first += kInFlight * kTileWords) {
      std::array<std::uint32_t, kInFlight> values;
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        values[i] = value_of(min(first + i * kTileWords, runs - 1));
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) cache[first + i * kTileWords] = convert(values[i]);
    }
  }

  __device__ std::uint32_t operator[](int run) const {
    if (kCachesPart && run >= kCached) return convert_(value_of(run));
    return cache_[run];
  }

 private:
  static constexpr int kCached = RunCache<ByLevel>::kCount;
  static constexpr bool kCachesPart = kCached < kMostRuns<ByLevel>;

  [[nodiscard]] __device__ std::uint32_t value_of(int run) const {
    const Forest& forest = tile_.forest;
    return forest.values[forest.parents[tile_.piece(tile_.pieces_of_runs()[run])]];
  }

  const Tile& tile_;
  RunCache<ByLevel>& cache_;
  Convert convert_;
};

}  // namespace cudafilters::cuda

// Labels as a picture. A thread takes four neighbours in every fourth row of a tile.
#pragma once

#include <array>

#include "cuda/label/run_values.cuh"

namespace cudafilters::cuda {

template <class Label, bool ByLevel>
__global__ void __launch_bounds__(kTileWords, kResidentTiles<ByLevel>)
    paint_tiles(const __grid_constant__ Forest forest, int task,
                const __grid_constant__ Plane target) {
  constexpr int kPixels = 4;
  constexpr unsigned kRowThreads = kTileWidth / kPixels;
  __shared__ RunCache<ByLevel> cache;
  __shared__ std::array<std::array<Word, 3>, kTileWords> words;
  const Tile tile = own_tile(forest, task);
  const Runs own = tile.words()[own_word()];
  words[own_word()] = {own.inside, own.starts, static_cast<Word>(own.before)};
  const auto label_of = [&](std::uint32_t value) {
    return label_as<Label>(value >= kChosen ? forest.measured.sums[value - kChosen].label : value);
  };
  const RunValues<ByLevel, decltype(label_of)> labels(tile, own.in_tile, cache, label_of);
  __syncthreads();

  const unsigned column = threadIdx.x % kRowThreads * kPixels;
  const unsigned bit = column % kWordBits;
  const int x = tile.x() + static_cast<int>(column);
  const bool is_wide = x + kPixels <= target.width && target.aligned_to(kPixels * sizeof(Label));
  const unsigned rows = min(target.height - tile.y(), kTileRows);
#pragma unroll 2
  for (unsigned row = threadIdx.x / kRowThreads; row < rows; row += kTileWords / kRowThreads) {
    const auto [inside, starts, before] = words[row * kStripWords + column / kWordBits];
    int run = last_run(starts, static_cast<int>(before), (Word{1} << bit) - 1);
    Words<Label, kPixels> pixels;
#pragma unroll
    for (int i = 0; i < kPixels; ++i) {
      run += static_cast<int>(starts >> bit >> i & 1);
      pixels.set(i, (inside >> bit >> i & 1) != 0 ? labels[run] : 0);
    }
    Label* const first = target.row<Label>(tile.y() + static_cast<int>(row)) + x;
    if (is_wide) {
      pixels.store_wide(first);
      continue;
    }
#pragma unroll
    for (int i = 0; i < kPixels; ++i) {
      if (x + i < target.width) first[i] = pixels.sample(i);
    }
  }
}

}  // namespace cudafilters::cuda

// Blocks whose rows `Lanes` holds; see core/denoise/stack_filter.hpp.
#pragma once

#include <cstdint>

#include "core/denoise/planes.hpp"

namespace cudafilters {

/// A block's first pixel, or the way from one to another.
struct BlockPlace {
  int x;
  int y;
};

template <class Lanes>
using BlockIn = DctRow<typename Lanes::Row>;

template <class Lanes>
CF_PORTABLE BlockIn<Lanes> read_block(const Bordered<std::uint16_t>& plane, BlockPlace place) {
  BlockIn<Lanes> block;
  CF_UNROLL
  for (int y = 0; y < kDctSide; ++y) block[y] = Lanes::load(&plane(place.x, place.y + y));
  return block;
}

/// The mean of the squared differences. Two blocks with noise of their own have twice its variance.
template <class Lanes>
CF_PORTABLE float block_distance(const BlockIn<Lanes>& block, const typename Lanes::Row* other) {
  typename Lanes::Row sum(0.0F);
  CF_UNROLL
  for (int y = 0; y < kDctSide; ++y) sum = sum + (block[y] - other[y]) * (block[y] - other[y]);
  return Lanes::sum(sum) * (1.0F / kDctArea);
}

}  // namespace cudafilters

#pragma once

#include <bit>
#include <cstddef>

#include "cuda/runtime.hpp"

namespace cudafilters::cuda {

/// Asks `algorithm(storage, bytes)` how much storage it needs, and then runs it.
template <class Algorithm>
void run_cub(Scratch<std::byte>& storage, const Algorithm& algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), "measure a frame");
  check(algorithm(storage.reserve(std::bit_ceil(bytes)), bytes), "measure a frame");
}

}  // namespace cudafilters::cuda

#pragma once

#include <bit>
#include <cstddef>

#include "cuda/runtime/scratch.hpp"

namespace cudafilters::cuda {

/// Asks `algorithm(storage, bytes)` how much storage it needs, and then runs it.
template <class Algorithm>
void run_cub(Scratch<std::byte>& storage, const char* action, const Algorithm& algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), action);
  check(algorithm(storage.reserve(std::bit_ceil(bytes)), bytes), action);
}

}  // namespace cudafilters::cuda

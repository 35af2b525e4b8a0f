// Lock-free union-find, over the runs of a tile or the pieces of a batch.
//
// Links only ever fall, by `atomicMin`, so no thread can undo what another has found. These are the
// intrinsics, since `cuda::atomic_ref` hides from the compiler which addresses are shared memory.
#pragma once

#include <cstdint>

namespace cudafilters::cuda {

/// Reads a value that other threads change with atomics.
__device__ inline std::uint32_t latest(const std::uint32_t& value) {
  return static_cast<const volatile std::uint32_t&>(value);
}

/// Rem's algorithm. It splices the two paths as it climbs, and stops where they meet.
template <class Links>
__device__ void join(Links& parents, std::uint32_t a, std::uint32_t b) {
  while (true) {
    const std::uint32_t above_a = latest(parents[a]);
    const std::uint32_t above_b = latest(parents[b]);
    if (above_a == above_b) return;
    const std::uint32_t moved = above_a > above_b ? a : b;
    b = min(above_a, above_b);
    a = atomicMin(&parents[moved], b);
    if (a == moved) return;
  }
}

/// Links `node` straight to its root, while no join runs. Threads on one path double each other's
/// steps, since each publishes its own.
template <class Links>
__device__ std::uint32_t flatten(Links& parents, std::uint32_t node) {
  std::uint32_t parent = latest(parents[node]);
  for (std::uint32_t next = 0; (next = latest(parents[parent])) != parent; parent = next) {
    atomicMin(&parents[node], next);
  }
  return parent;
}

}  // namespace cudafilters::cuda

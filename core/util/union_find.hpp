// Lock-free union-find, in which a set's root is its lowest member.
//
// Links only ever fall, so no thread can undo what another has found.
#pragma once

#include <cstdint>

#include "core/util/atomic.hpp"

namespace cudafilters {

/// Rem's algorithm. It splices the two paths as it climbs, and stops where they meet.
template <class Links>
CF_PORTABLE void join(Links& parents, std::uint32_t a, std::uint32_t b) {
  while (true) {
    const std::uint32_t above_a = latest(parents[a]);
    const std::uint32_t above_b = latest(parents[b]);
    if (above_a == above_b) return;
    const std::uint32_t moved = above_a > above_b ? a : b;
    b = above_a > above_b ? above_b : above_a;
    a = atomic_min(parents[moved], b);
    if (a == moved) return;
  }
}

/// Links `node` straight to its root, while no join runs. Threads on one path double each other's
/// steps, since each publishes its own.
template <class Links>
CF_PORTABLE std::uint32_t flatten(Links& parents, std::uint32_t node) {
  std::uint32_t parent = latest(parents[node]);
  for (std::uint32_t next = 0; (next = latest(parents[parent])) != parent; parent = next) {
    atomic_min(parents[node], next);
  }
  return parent;
}

}  // namespace cudafilters

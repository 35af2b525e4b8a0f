// How threads lie over the pictures, and the union-find that they share.
#pragma once

#include "cuda/label/forest.hpp"

namespace cudafilters::cuda {

/// A block takes a tile of 256 by 32 pixels, a thread for each word. `blockIdx.z` is the task.
inline constexpr int kTileColumns = 8;
inline constexpr int kTileRows = 32;
inline constexpr int kTileWords = kTileColumns * kTileRows;

inline constexpr Word kAllLanes = ~Word{0};

/// Reads a value that other threads change with atomics. These files use the intrinsics, since
/// `cuda::atomic_ref` hides from the compiler which addresses are in shared memory.
__device__ inline std::uint32_t latest(const std::uint32_t& value) {
  return static_cast<const volatile std::uint32_t&>(value);
}

/// The calling thread's tile and word. In a batch of mixed sizes, either may be off the picture.
struct Site {
  __device__ explicit Site(const Forest& forest)
      : task(forest.tasks[blockIdx.z]), size(task.levels.size()) {}

  [[nodiscard]] __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  [[nodiscard]] __device__ static int tile_x() {
    return static_cast<int>(blockIdx.x) * kTileColumns * kWordBits;
  }
  [[nodiscard]] __device__ static int tile_y() { return static_cast<int>(blockIdx.y) * kTileRows; }
  [[nodiscard]] __device__ static int x() { return tile_x() + thread() % kTileColumns * kWordBits; }
  [[nodiscard]] __device__ static int y() { return tile_y() + thread() / kTileColumns; }

  [[nodiscard]] __device__ bool has_tile() const {
    return tile_x() < size.width && tile_y() < size.height;
  }
  [[nodiscard]] __device__ bool has_word() const { return x() < size.width && y() < size.height; }

  /// In the batch, for the word of thread `index`.
  [[nodiscard]] __device__ std::uint32_t word(int index = thread()) const {
    return task.first_word + (tile_y() + index / kTileColumns) * task.words_per_row +
           tile_x() / kWordBits + index % kTileColumns;
  }

  PlacedTask& task;
  Size size;
};

template <class Step>
__global__ void __launch_bounds__(kTileWords)
    for_each_word(const __grid_constant__ Forest forest, const __grid_constant__ Step step) {
  const Site site(forest);
  if (site.has_word()) step(forest, site);
}

__device__ inline int lowest_bit(Word bits) { return __ffs(static_cast<int>(bits)) - 1; }

template <class Visit>
__device__ void for_each_bit(Word bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(lowest_bit(bits));
}

/// Removes the first segment, and returns its pixels.
__device__ inline Word take_segment(Segments& rest) {
  rest.starts &= rest.starts - 1;
  const Word pixels = rest.inside & ~rest.starts & (rest.starts - 1);
  rest.inside ^= pixels;
  return pixels;
}

/// The node of the segment that holds pixel `bit`.
__device__ inline Node node_at(std::uint32_t word, Word starts, int bit) {
  return word * kWordBits + __popc(starts << (kWordBits - 1 - bit)) - 1;
}

/// Lock-free, over the words of a tile or of the batch.
struct UnionFind {
  const Segments* segments;
  int words_per_row;
  NodeCells parents;

  /// Also shortens the path. A minimum cannot undo a shorter one that another thread has written.
  [[nodiscard]] __device__ Node root_of(Node node) const {
    Node parent = latest(parents[node]);
    while (parent != node) {
      const Node grandparent = latest(parents[parent]);
      if (grandparent == parent) return parent;
      atomicMin(&parents[node], grandparent);
      node = parent;
      parent = grandparent;
    }
    return node;
  }

  /// Links `node` straight to its root, once all joins are done.
  [[nodiscard]] __device__ Node flatten(Node node) const {
    const Node root = root_of(node);
    if (root != node) atomicMin(&parents[node], root);
    return root;
  }

  __device__ void join(Node a, Node b) const {
    while (true) {
      a = root_of(a);
      b = root_of(b);
      const Node later = max(a, b);
      if (a == b || atomicCAS(&parents[later], later, min(a, b)) == later) return;
    }
  }

  __device__ void join_all(std::uint32_t word, const Joins& joins) const {
    // Bit -1 is the last of the word before.
    const auto node = [&](std::uint32_t in_word, int bit) {
      if (bit < 0) --in_word;
      return node_at(in_word, segments[in_word].starts, bit & (kWordBits - 1));
    };
    const std::uint32_t above = word - words_per_row;
    if (joins.d_c != 0) join(node(word, 0), node(word, -1));
    for_each_bit(joins.d_b, [&](int bit) { join(node(word, bit), node(above, bit)); });
    for_each_bit(joins.d_a, [&](int bit) { join(node(word, bit), node(above, bit - 1)); });
    for_each_bit(joins.c_b, [&](int bit) { join(node(word, bit - 1), node(above, bit)); });
  }
};

}  // namespace cudafilters::cuda

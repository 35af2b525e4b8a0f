// Union-find over segments, a thread for each word of 32 pixels. A root always links to an earlier
// one, so a region's root is its first segment whatever the order of the threads, and counting the
// roots before it gives its label.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <bit>
#include <cub/device/device_scan.cuh>
#include <cuda/atomic>

#include "core/luma.hpp"
#include "cuda/executor.cuh"
#include "cuda/labeller.hpp"

namespace cudafilters::cuda {
namespace {

namespace groups = cooperative_groups;

using Word = std::uint32_t;
using Node = std::uint32_t;

constexpr int kWordBits = 32;
constexpr int kNodesPerWord = 16;
constexpr auto kRelaxed = ::cuda::memory_order_relaxed;

template <class T>
__device__ auto shared(T& value) {
  return ::cuda::atomic_ref<T, ::cuda::thread_scope_device>(value);
}

/// Adding the lowest set bit carries through its whole segment.
__device__ Word lowest_segment(Word bits) { return bits & ~(bits + (bits & -bits)); }

__device__ int lowest_bit(Word bits) { return __ffs(static_cast<int>(bits)) - 1; }

template <class Visit>
__device__ void for_each_segment(Word bits, Visit visit) {
  for (; bits != 0; bits ^= lowest_segment(bits)) visit(lowest_segment(bits));
}

/// The node of the segment that holds `bit`, which is set.
__device__ Node node_at(const Forest& forest, int word, int bit) {
  const Word gaps_below = ~forest.bits[word] & ((Word{1} << bit) - 1);
  return word * kNodesPerWord + (kWordBits - __clz(static_cast<int>(gaps_below))) / 2;
}

__device__ Node root_of(const Forest& forest, Node node) {
  Node parent = shared(forest.parents[node]).load(kRelaxed);
  while (parent != node) {
    const Node grandparent = shared(forest.parents[parent]).load(kRelaxed);
    // Shortens the path. A minimum cannot undo a shorter one that another thread has written.
    if (grandparent != parent) shared(forest.parents[node]).fetch_min(grandparent, kRelaxed);
    node = parent;
    parent = grandparent;
  }
  return node;
}

__device__ void join(const Forest& forest, Node a, Node b) {
  while (true) {
    a = root_of(forest, a);
    b = root_of(forest, b);
    Node later = max(a, b);
    if (a == b ||
        shared(forest.parents[later]).compare_exchange_strong(later, min(a, b), kRelaxed)) {
      return;
    }
  }
}

/// Valid once `FindRoots` has pointed every node at its root.
__device__ std::uint32_t region_index(const Forest& forest, int word, int bit) {
  const Node root = forest.parents[node_at(forest, word, bit)];
  const Word earlier_roots =
      forest.roots[root / kNodesPerWord] & ((1U << root % kNodesPerWord) - 1);
  return forest.roots_before[root / kNodesPerWord] + __popc(earlier_roots);
}

/// Runs on whole warps, one pixel a thread.
struct Threshold {
  Forest forest;
  Luma luma;
  LabelRule rule;
  int width;

  __device__ void operator()(int x, int y) const {
    const Word bits = __ballot_sync(~Word{0}, x < width && rule.selects(luma(x, y)) ? 1 : 0);
    const int word = y * forest.words_per_row + x / kWordBits;
    const int bit = x % kWordBits;
    if (bit == 0) forest.bits[word] = bits;
    if (((bits & ~(bits << 1)) >> bit & 1) != 0) {
      const Node node = word * kNodesPerWord + bit / 2;
      forest.parents[node] = node;
    }
  }
};

struct JoinNeighbours {
  Forest forest;
  bool diagonal;

  __device__ void operator()(int column, int y) const {
    constexpr int kLast = kWordBits - 1;
    const int word = y * forest.words_per_row + column;
    const int above = word - forest.words_per_row;
    const auto join_bits = [&](int bit, int other_word, int other_bit) {
      if ((forest.bits[word] >> bit & forest.bits[other_word] >> other_bit & 1) != 0) {
        join(forest, node_at(forest, word, bit), node_at(forest, other_word, other_bit));
      }
    };
    if (column > 0) join_bits(0, word - 1, kLast);
    if (y == 0) return;
    if (diagonal && column > 0) join_bits(0, above - 1, kLast);
    if (diagonal && column + 1 < forest.words_per_row) join_bits(kLast, above + 1, 0);
    for_each_segment(forest.bits[word], [&](Word segment) {
      const Word reach = diagonal ? segment | segment << 1 | segment >> 1 : segment;
      for_each_segment(reach & forest.bits[above], [&](Word touched) {
        join_bits(lowest_bit(segment), above, lowest_bit(touched));
      });
    });
  }
};

struct FindRoots {
  Forest forest;

  __device__ void operator()(int column, int y) const {
    const int word = y * forest.words_per_row + column;
    Word roots = 0;
    for_each_segment(forest.bits[word], [&](Word segment) {
      const Node node = node_at(forest, word, lowest_bit(segment));
      const Node root = root_of(forest, node);
      shared(forest.parents[node]).store(root, kRelaxed);
      if (root == node) roots |= Word{1} << node % kNodesPerWord;
    });
    forest.roots[word] = roots;
    forest.roots_before[word + 1] = __popc(roots);
    if (word == 0) forest.roots_before[0] = 0;
  }
};

struct ClearSums {
  RegionSums* sums;

  __device__ void operator()(int index, int /*row*/) const { sums[index] = {}; }
};

/// Threads of a warp that are in the same region add up first: large regions would otherwise
/// queue for one address.
struct Measure {
  Forest forest;
  Luma luma;
  RegionSums* sums;

  __device__ void operator()(int column, int y) const {
    const int word = y * forest.words_per_row + column;
    for_each_segment(forest.bits[word], [&](Word segment) {
      const int begin = column * kWordBits + lowest_bit(segment);
      const int end = begin + __popc(segment);
      std::uint32_t luma_sum = 0;
      for (int x = begin; x < end; ++x) luma_sum += luma(x, y);

      const std::uint32_t index = region_index(forest, word, lowest_bit(segment));
      const auto peers = groups::labeled_partition(groups::coalesced_threads(), index);
      const auto total = [&](std::uint32_t value) {
        return groups::reduce(peers, value, groups::plus<std::uint32_t>());
      };
      const std::uint32_t area = total(end - begin);
      const std::uint32_t x_sum = total((begin + end - 1) * (end - begin) / 2);
      const std::uint32_t luma_total = total(luma_sum);
      const int left = groups::reduce(peers, begin, groups::less<int>());
      const int right = groups::reduce(peers, end - 1, groups::greater<int>());
      if (peers.thread_rank() != 0) return;

      RegionSums& region = sums[index];
      shared(region.area).fetch_add(area, kRelaxed);
      shared(region.x).fetch_add(x_sum, kRelaxed);
      shared(region.y).fetch_add(std::uint64_t{area} * y, kRelaxed);
      shared(region.luma).fetch_add(luma_total, kRelaxed);
      shared(region.left).fetch_min(left, kRelaxed);
      shared(region.right).fetch_max(right, kRelaxed);
      shared(region.top).fetch_min(y, kRelaxed);
      shared(region.bottom).fetch_max(y, kRelaxed);
    });
  }
};

struct PaintLabel {
  Forest forest;
  Plane labels;

  __device__ void operator()(int x, int y) const {
    const int word = y * forest.words_per_row + x / kWordBits;
    const int bit = x % kWordBits;
    const bool foreground = (forest.bits[word] >> bit & 1) != 0;
    labels.row<std::uint32_t>(y)[x] = foreground ? region_index(forest, word, bit) + 1 : 0;
  }
};

}  // namespace

std::span<const RegionSums> Labeller::find(const Picture& source, const LabelRule& rule) {
  const Executor executor(stream_);
  const Luma luma(source);
  const Size size = source.size();
  const Size words{ceil_div(size.width, kWordBits), size.height};
  forest_ = {.words_per_row = words.width,
             .bits = bits_.reserve(words.area()),
             .parents = parents_.reserve(words.area() * kNodesPerWord),
             .roots = roots_.reserve(words.area()),
             .roots_before = roots_before_.reserve(words.area() + 1)};
  executor.for_each({words.width * kWordBits, size.height},
                    Threshold{forest_, luma, rule, size.width});
  executor.for_each(words, JoinNeighbours{forest_, rule.diagonal});
  executor.for_each(words, FindRoots{forest_});
  const std::uint32_t count = count_roots(words.area());

  // The count changes with every frame; the room for it must not.
  constexpr std::uint32_t kLeastRoom = 1 << 16;
  const std::size_t room = std::bit_ceil(std::max(count, kLeastRoom));
  RegionSums* const sums = sums_.reserve(room);
  executor.for_each({static_cast<int>(count), 1}, ClearSums{sums});
  executor.for_each(words, Measure{forest_, luma, sums});
  return download(sums, count, host_sums_.reserve(room));
}

void Labeller::paint(const Plane& labels) const {
  Executor(stream_).for_each(labels.size(), PaintLabel{forest_, labels});
}

std::uint32_t Labeller::count_roots(std::size_t words) {
  std::size_t bytes = 0;
  const auto scan = [&](void* storage) {
    check(cub::DeviceScan::InclusiveSum(storage, bytes, forest_.roots_before,
                                        static_cast<int>(words + 1), stream_),
          "number the regions");
  };
  scan(nullptr);
  scan(scan_storage_.reserve(bytes));
  return download(forest_.roots_before + words, 1, host_count_.reserve(1)).front();
}

template <class T>
std::span<const T> Labeller::download(const T* values, std::size_t count, T* pinned) const {
  check(cudaMemcpyAsync(pinned, values, count * sizeof(T), cudaMemcpyDeviceToHost, stream_),
        "download the regions");
  check(cudaStreamSynchronize(stream_), "label a frame");
  return {pinned, count};
}

}  // namespace cudafilters::cuda

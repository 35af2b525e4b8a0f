#pragma once

#include <cstdint>
#include <span>

#include "core/label/regions.hpp"
#include "cuda/runtime.hpp"

namespace cudafilters::cuda {

/// The foreground as one bit a pixel, and the union-find forest over it.
///
/// A segment is a run of set bits within one word. Segments start at least two bits apart, so
/// `word * 16 + start / 2` numbers them in raster order; that number is their node.
struct Forest {
  int words_per_row = 0;
  std::uint32_t* bits = nullptr;
  std::uint32_t* parents = nullptr;       ///< For each node: an earlier node, or itself.
  std::uint32_t* roots = nullptr;         ///< For each word: which of its nodes are roots.
  std::uint32_t* roots_before = nullptr;  ///< For each word, and one more for the total.
};

/// Connected regions, numbered in raster order.
class Labeller {
 public:
  explicit Labeller(cudaStream_t stream) : stream_(stream) {}

  /// Waits for the GPU, since the result is on the host.
  std::span<const RegionSums> find(const Picture& source, const LabelRule& rule);

  /// Writes the labels of the last `find`, with 0 for the background.
  void paint(const Plane& labels) const;

 private:
  std::uint32_t count_roots(std::size_t words);

  template <class T>
  std::span<const T> download(const T* values, std::size_t count, T* pinned) const;

  cudaStream_t stream_;
  Forest forest_;
  Scratch<std::uint32_t> bits_;
  Scratch<std::uint32_t> parents_;
  Scratch<std::uint32_t> roots_;
  Scratch<std::uint32_t> roots_before_;
  Scratch<std::byte> scan_storage_;
  Scratch<RegionSums> sums_;
  Scratch<std::uint32_t, Side::Host> host_count_;
  Scratch<RegionSums, Side::Host> host_sums_;
};

}  // namespace cudafilters::cuda

#pragma once

#include <cstdint>
#include <span>

#include "core/compare/comparison.hpp"
#include "cuda/luma_packer.hpp"

namespace cudafilters::cuda {

class Comparer {
 public:
  explicit Comparer(cudaStream_t stream) : launcher_(stream), packer_(stream) {}

  std::span<const std::uint32_t> histogram(const Luma& source);

  /// `stored` holds the floats of the comparison's background, if it has one, in rows of whole
  /// chunks.
  std::uint32_t compare(const Luma& source, const Comparison& comparison, const Plane& stored,
                        const Plane& mask);

 private:
  std::uint32_t* clear_counters(std::size_t count);

  /// Waits for the GPU.
  std::span<const std::uint32_t> read_counters(std::size_t count);

  Launcher launcher_;
  LumaPacker packer_;
  Scratch<std::uint32_t> counters_;
  Scratch<std::uint32_t, Side::Host> host_counters_;
};

}  // namespace cudafilters::cuda

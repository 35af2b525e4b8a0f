#pragma once

#include <cstdint>
#include <span>

#include "core/compare/operator.hpp"
#include "core/compare/stored_background.hpp"
#include "cuda/runtime/luma_packer.hpp"

namespace cudafilters::cuda {

class Comparer final : public CompareOperator {
 public:
  explicit Comparer(cudaStream_t stream) : launcher_(stream), packer_(stream) {}

  std::span<const std::uint32_t> histogram(const Luma& source) override;
  std::uint32_t compare(const Luma& source, Comparison comparison, const Plane& mask) override;

 private:
  std::uint32_t* clear_counters(std::size_t count);

  /// Waits for the GPU.
  std::span<const std::uint32_t> read_counters(std::size_t count);

  Launcher launcher_;
  LumaPacker packer_;
  Scratch<std::uint32_t> counters_;
  Scratch<std::uint32_t, Side::Host> host_counters_;
  StoredBackground<Scratch<float>> background_;  ///< In rows of whole chunks.
};

}  // namespace cudafilters::cuda

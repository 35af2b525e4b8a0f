#pragma once

#include <cstdint>

#include "cuda/runtime/tap_cache.hpp"
#include "cuda/separable/banded_kernel.hpp"

namespace cudafilters::cuda {

/// Filters both axes of all planes in one launch, as products of banded matrices.
class BandedFilter {
 public:
  explicit BandedFilter(Workspace& workspace) : kernel_(workspace), bands_(workspace) {}

  /// Removes the passes that it takes: all but those whose windows are too large.
  void run(Round& round);

 private:
  const Band& horizontal(const Pass& pass);
  const Band& vertical(const Pass& pass);

  bool needs_split(const Pass& pass, bool ten_bits);

  PlaneJob describe(const Pass& pass, bool ten_bits);

  /// `samples` are those of the whole launch. Returns the shared memory that a patch needs.
  std::size_t cut_into_patches(const Pass& pass, bool split, std::int64_t samples, PlaneJob& job);

  BandedKernel kernel_;
  TapCache<Band, BandLayout> bands_;
};

}  // namespace cudafilters::cuda

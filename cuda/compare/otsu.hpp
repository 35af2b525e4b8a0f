#pragma once

#include <cstdint>

#include "core/image/image.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

/// Is added to the threshold of a split that has too little contrast.
inline constexpr std::uint32_t kFaint = 1U << 31;

/// Finds Otsu's threshold in one launch, and leaves it on the device.
class OtsuFinder {
 public:
  explicit OtsuFinder(Workspace& workspace) : workspace_(workspace) {}

  /// `levels` is packed. The next kernel starts only after all earlier work, so it may read them
  /// before it awaits this one.
  void find(const Plane& levels, int min_contrast, std::uint32_t* threshold);

 private:
  Workspace& workspace_;

  /// The bins of any depth, and then a count of finished blocks. Every launch leaves them all zero.
  Lease<std::uint32_t> counters_;
};

}  // namespace cudafilters::cuda

#pragma once

#include <array>
#include <cstdint>

#include "core/image/image.hpp"

namespace cudafilters {

/// Neighbouring bytes of a mask, which move in words where rows are aligned as GStreamer's are.
template <int Count>
struct alignas(4) MaskRun : std::array<std::uint8_t, Count> {
  /// Zeros beyond the row's end.
  CF_PORTABLE static MaskRun read(const Plane& mask, int x, int y) {
    MaskRun run{};
    const std::uint8_t* const first = mask.row<std::uint8_t>(y) + x;
    if (is_whole(mask, x)) return *reinterpret_cast<const MaskRun*>(first);
    CF_UNROLL
    for (int i = 0; i < Count; ++i) run[i] = x + i < mask.width ? first[i] : 0;
    return run;
  }

  CF_PORTABLE void write(const Plane& mask, int x, int y) const {
    std::uint8_t* const first = mask.row<std::uint8_t>(y) + x;
    if (is_whole(mask, x)) {
      *reinterpret_cast<MaskRun*>(first) = *this;
      return;
    }
    CF_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (x + i < mask.width) first[i] = (*this)[i];
    }
  }

 private:
  CF_PORTABLE static bool is_whole(const Plane& mask, int x) {
    return x + Count <= mask.width && mask.aligned_to(alignof(MaskRun));
  }
};

}  // namespace cudafilters

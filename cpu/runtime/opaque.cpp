#include "cpu/runtime/opaque.hpp"

#include <array>
#include <atomic>

#include "cpu/runtime/parallel.hpp"

namespace cudafilters::cpu {
namespace {

/// The bits that all samples of that channel have. Every channel is read, which vectorises.
template <class Sample>
Sample common_bits(const Plane& plane, int channel, int y) {
  constexpr int kAtOnce = 32;  // A multiple of every count of channels that includes alpha.
  const Sample* row = plane.row<Sample>(y);
  std::array<Sample, kAtOnce> bits;
  bits.fill(static_cast<Sample>(~0));
  const int count = plane.row_samples();
  int i = 0;
  for (; i + kAtOnce <= count; i += kAtOnce) {
    CF_VECTORIZE
    for (int k = 0; k < kAtOnce; ++k) bits[k] &= row[i + k];
  }
  Sample common = bits[channel];
  for (int k = channel; k < kAtOnce; k += plane.channels) common &= bits[k];
  for (i += channel; i < count; i += plane.channels) common &= row[i];
  return common;
}

}  // namespace

bool is_opaque(const ChannelView& alpha) {
  const Plane& plane = alpha.plane;
  std::atomic<bool> opaque = true;
  with_level_type(plane, [&]<class Sample>(Sample) {
    for_bands(plane.height, plane.width / 4, [&](int begin, int end) {
      for (int y = begin; y < end && opaque; ++y) {
        if (common_bits<Sample>(plane, alpha.index, y) >> plane.sample.shift !=
            plane.sample.max_level()) {
          opaque = false;
        }
      }
    });
  });
  return opaque;
}

}  // namespace cudafilters::cpu

// Neighbouring samples as floats, moved with one instruction where their alignment allows.
#pragma once

#include <array>
#include <type_traits>

#include "core/image.hpp"

namespace cudafilters::cuda {

template <int Count>
using Levels = std::array<float, Count>;

template <class Sample, int Count>
struct alignas(sizeof(Sample) * (Count == 3 ? 1 : Count)) Packet {
  std::array<Sample, Count> samples;
};

/// Reads packet `index` of a row. `aligned` says that the row starts on a packet's alignment.
template <class Sample, int Count>
__device__ Levels<Count> load_levels(const Plane& plane, int index, int y, bool aligned) {
  Packet<Sample, Count> packet;
  if (aligned) {
    packet = plane.row<Packet<Sample, Count>>(y)[index];
  } else {
    for (int i = 0; i < Count; ++i) packet.samples[i] = plane.row<Sample>(y)[index * Count + i];
  }
  Levels<Count> levels;
  for (int i = 0; i < Count; ++i) {
    if constexpr (sizeof(Sample) == 2) packet.samples[i] >>= plane.sample.shift;
    levels[i] = static_cast<float>(packet.samples[i]);
  }
  return levels;
}

template <class Sample, int Count>
__device__ void store_levels(const Plane& plane, int index, int y, bool aligned,
                             const Levels<Count>& levels) {
  Packet<Sample, Count> packet;
  for (int i = 0; i < Count; ++i) {
    if constexpr (std::is_same_v<Sample, float>) {
      packet.samples[i] = levels[i];
    } else {
      packet.samples[i] = nearest_level(levels[i], plane.sample) << plane.sample.shift;
    }
  }
  if (aligned) {
    plane.row<Packet<Sample, Count>>(y)[index] = packet;
  } else {
    for (int i = 0; i < Count; ++i) plane.row<Sample>(y)[index * Count + i] = packet.samples[i];
  }
}

}  // namespace cudafilters::cuda

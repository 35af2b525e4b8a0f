#pragma once

#include <cstdint>
#include <span>

#include "core/image/image.hpp"

namespace cudafilters::cpu {

/// Pixels of one channel in one row, from `x` on.
struct ChannelRow {
  const Plane& plane;
  int channel;
  int x;
  int y;
};

void read_levels(const ChannelRow& row, std::span<std::uint16_t> levels);
void write_levels(const ChannelRow& row, std::span<const std::uint16_t> levels);

}  // namespace cudafilters::cpu

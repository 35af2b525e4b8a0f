#pragma once

#include "core/image/channel.hpp"

namespace cudafilters::cpu {

/// Whether every level of a channel is the highest.
bool is_opaque(const ChannelView& alpha);

}  // namespace cudafilters::cpu

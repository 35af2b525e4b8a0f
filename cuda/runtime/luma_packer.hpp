// The one layout of luma that the measuring kernels read, so that each can load it 16 bytes wide.
//
// A packed plane has unshifted levels in aligned rows. They are whole chunks, filled up with zeros.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/image/luma.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

inline constexpr int kChunkPixels = 16;

/// Most video is packed already, and stays where it is. The rest is copied.
Leased<std::vector<Plane>> pack_luma(Workspace& workspace, std::span<const Luma> sources);
Leased<Plane> pack_luma(Workspace& workspace, const Luma& source);

}  // namespace cudafilters::cuda

// The way into the CUDA backend. It needs no CUDA header, and exists in every build.
#pragma once

#include <memory>

#include "core/memory/device.hpp"

namespace cudafilters::cuda {

inline constexpr int kAnyDevice = -1;

/// Opens a GPU's primary context. Throws the reason if that GPU, or every GPU, is unusable.
std::shared_ptr<Device> open_device(int ordinal);

/// Works in somebody else's `context`, which `owner` keeps alive.
std::shared_ptr<Device> join_context(int ordinal, void* context, std::shared_ptr<void> owner);

}  // namespace cudafilters::cuda

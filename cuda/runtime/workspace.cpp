#include "cuda/runtime/workspace.hpp"

#include <algorithm>

namespace cudafilters::cuda {
namespace {

/// Up to this size CUDA puts the bytes themselves in the stream. It may wait for a larger copy from
/// pageable memory.
constexpr std::size_t kMostInlineBytes = 64 << 10;

auto allocator_of(Device& device, Side side) {
  return [&device, side](std::size_t bytes) { return device.allocate(side, bytes); };
}

}  // namespace

Workspace::Workspace(Device& device, const CurrentQueue& queue, int architecture)
    : queue_(queue),
      architecture_(architecture),
      memory_(allocator_of(device, Side::Device)),
      results_(allocator_of(device, Side::Host)),
      staging_(allocator_of(device, Side::Host)) {
  check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device.ordinal()),
        "describe the GPU");
}

void Workspace::upload_to(void* target, std::span<const std::byte> bytes) {
  const auto send = [&](const std::byte* source) {
    check(cudaMemcpyAsync(target, source, bytes.size(), cudaMemcpyHostToDevice, stream()),
          "upload a table");
  };
  if (bytes.size() <= kMostInlineBytes) {
    if (!bytes.empty()) send(bytes.data());
    return;
  }
  while (!uploads_.empty() && uploads_.front().done->reached()) uploads_.pop_front();
  const Lease<std::byte> pinned = staging_.lease<std::byte>(bytes.size());
  std::ranges::copy(bytes, pinned.get());
  send(pinned.get());
  uploads_.push_back({pinned, fence()});
}

void Workspace::download_to(void* target, std::span<const std::byte> bytes) const {
  if (bytes.empty()) return;
  check(cudaMemcpyAsync(target, bytes.data(), bytes.size(), cudaMemcpyDeviceToHost, stream()),
        "download results");
}

}  // namespace cudafilters::cuda

#include "core/memory/block_pool.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <bit>
#include <span>

namespace cudafilters {
namespace {

/// A longer-lived lease must not hold a much larger block than it needs.
constexpr std::size_t kMostOversize = 4;

/// Four sizes to an octave, so that a demand that creeps up does not allocate at every step. Large
/// blocks have more, since they would waste the most.
std::size_t block_size(std::size_t bytes) {
  constexpr std::size_t kLeastBytes = 1 << 16;
  constexpr std::size_t kLargeBytes = 1 << 24;
  if (bytes <= kLeastBytes) return kLeastBytes;
  return round_up(bytes, std::bit_floor(bytes) / (bytes < kLargeBytes ? 4 : 32));
}

constexpr auto kIsSpare = [](const auto& entry) { return entry.second.use_count() == 1; };

}  // namespace

Leased<Picture> BlockPool::lease(Picture layout) {
  const std::span planes = std::span(layout.planes).first(layout.plane_count());
  std::size_t bytes = 0;
  for (Plane& plane : planes) {
    plane = aligned_plane(plane.size(), plane.sample, plane.channels);
    bytes += plane.bytes();
  }
  Lease<std::byte> memory = lease_bytes(bytes);
  std::byte* room = memory.get();
  for (Plane& plane : planes) plane.data = std::exchange(room, room + plane.bytes());
  return {layout, std::move(memory)};
}

void BlockPool::trim() { std::erase_if(blocks_, kIsSpare); }

Lease<std::byte> BlockPool::lease_bytes(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const std::size_t size = block_size(bytes);
  const auto too_large = blocks_.upper_bound(kMostOversize * size);
  auto found = std::find_if(blocks_.lower_bound(size), too_large, kIsSpare);
  if (found == too_large) found = blocks_.emplace(size, allocate_(size));

  // Otherwise the room after a lease would hide an overrun from the sanitizer.
  ASAN_POISON_MEMORY_REGION(found->second.get(), found->first);
  ASAN_UNPOISON_MEMORY_REGION(found->second.get(), bytes);
  return found->second;
}

}  // namespace cudafilters

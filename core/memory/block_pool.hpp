#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "core/image/image.hpp"
#include "core/memory/block.hpp"
#include "core/util/immovable.hpp"

namespace cudafilters {

/// Memory from a `BlockPool`, which takes it back when the last copy is gone. It may outlive that.
template <class T>
using Lease = std::shared_ptr<T>;

/// A view, and the memory that it points to.
template <class View>
struct Leased {
  View view;
  Lease<const void> memory;
};

/// The memory of one backend, for scratch and for state. It serves one thread at a time.
///
/// A backend's work runs in order, so a lease may end as soon as the work that uses it is queued.
/// Leasing allocates only until the pool is warm, and never frees, which would wait for the GPU.
class BlockPool : Immovable {
 public:
  explicit BlockPool(std::function<Block(std::size_t)> allocate) : allocate_(std::move(allocate)) {}

  /// The values are whatever the memory held before.
  template <class T>
  Lease<T> lease(std::size_t count) {
    return std::reinterpret_pointer_cast<T>(lease_bytes(count * sizeof(T)));
  }

  /// Gives `layout` memory.
  Leased<Plane> lease(Plane layout) {
    Lease<std::byte> memory = lease_bytes(layout.bytes());
    layout.data = memory.get();
    return {layout, std::move(memory)};
  }

  /// Gives memory to the planes of `layout`, of which only the shapes count.
  Leased<Picture> lease(Picture layout);

  /// Frees the blocks that are not leased.
  void trim();

 private:
  Lease<std::byte> lease_bytes(std::size_t bytes);

  std::function<Block(std::size_t)> allocate_;
  std::multimap<std::size_t, std::shared_ptr<std::byte>> blocks_;  ///< By size.
};

}  // namespace cudafilters

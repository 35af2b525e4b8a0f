// What the memory model needs from a GPU. `cuda/` implements it; the tests simulate it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "core/util/immovable.hpp"

namespace cudafilters {

class Backend;

/// A point in a queue's work.
class Event : Immovable {
 public:
  virtual ~Event() = default;

  [[nodiscard]] virtual bool reached() const = 0;

  /// Blocks the calling thread.
  virtual void wait() const = 0;
};

/// One event is shared by all the memory that the work before it touched.
using Fence = std::shared_ptr<const Event>;

/// Work that runs in order, behind the thread that queues it. Any thread may use a queue.
class Queue : Immovable {
 public:
  virtual ~Queue() = default;

  /// Holds later work back until `event`, without blocking the caller.
  virtual void wait_for(const Event& event) = 0;
  virtual Fence record() = 0;

  /// Either address may be device or pinned memory.
  virtual void copy(std::byte* target, const std::byte* source, std::size_t bytes) = 0;
  virtual void clear(std::byte* target, std::size_t bytes) = 0;
};

enum class Side : std::uint8_t { Host, Device };

/// Pinned or device memory. It keeps its device's context alive, and freeing it waits for all work.
using Block = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// Blocks start at a multiple of this.
inline constexpr std::size_t kBlockAlignment = 256;

/// A GPU and a context on it.
class Device : Immovable {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual int ordinal() const = 0;

  /// The native context. Devices with the same one can use each other's memory.
  [[nodiscard]] virtual void* context() const = 0;

  virtual Block allocate(Side side, std::size_t bytes) = 0;
  virtual std::unique_ptr<Queue> create_queue() = 0;

  /// A queue over a native stream that somebody else owns.
  virtual std::unique_ptr<Queue> borrow_queue(void* stream) = 0;

  /// `queue` comes from this device and outlives the backend.
  virtual std::unique_ptr<Backend> create_backend(Queue& queue) = 0;

  /// Makes this the calling thread's device, up to the matching `leave`. A backend is created,
  /// called and destroyed only in between. A profile shows the work under `name`.
  virtual void enter(const char* name) noexcept = 0;
  virtual void leave() noexcept = 0;
};

/// Stays on a device for as long as it lives.
class DeviceScope : Immovable {
 public:
  DeviceScope(Device& device, const char* name) : device_(device) { device_.enter(name); }
  ~DeviceScope() { device_.leave(); }

 private:
  Device& device_;
};

}  // namespace cudafilters

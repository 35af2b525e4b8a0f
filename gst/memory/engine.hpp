#pragma once

#include <cstdint>
#include <memory>

#include "core/exec/backend.hpp"
#include "core/memory/device.hpp"
#include "gst/memory/frame.hpp"

namespace cudafilters {

class CudaLink;

enum class PoolFor : std::uint8_t { Upstream, Output };

/// A backend, with the way from GStreamer's buffers to the memory that it works on.
class Engine : Immovable {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual bool on_gpu() const = 0;
  [[nodiscard]] virtual bool is_cuda_memory(GstBuffer* buffer) const = 0;

  /// Moves later jobs to the stream of `input`, if it has one, so that neighbours need no fences.
  virtual void follow(GstBuffer* input) = 0;

  /// Its sizes and options are still to be configured.
  virtual PoolPtr create_pool(GstCaps* caps, PoolFor purpose) = 0;

  /// Whether an output pool that is made now would spare fences that `pool` needs.
  [[nodiscard]] virtual bool has_left_stream_of(GstBufferPool* pool) const = 0;

  /// Whether upstream could work with such a pool.
  [[nodiscard]] virtual bool suits_upstream(const VideoFormat& format) const = 0;

  /// Whether another element's pool can hold the output.
  [[nodiscard]] virtual bool writes_into(GstBufferPool* pool, const VideoFormat& format) const = 0;

  /// Whether the samples of an output frame are aligned as the backend needs.
  [[nodiscard]] virtual bool can_write(GstBuffer* buffer, const VideoFormat& format) const = 0;

  /// For a buffer that the host is about to read.
  virtual void start_download(GstBuffer* buffer) = 0;

  /// Frees scratch memory, for when the frames change size. It may wait for the GPU.
  void trim_memory() { backend().memory().trim(); }

 private:
  friend class Job;

  virtual void begin(const char* name) = 0;
  virtual Backend& backend() = 0;
  virtual Picture read(Frame& frame) = 0;
  virtual Picture write(GstBuffer* buffer, const VideoFormat& format) = 0;
  virtual std::byte* write_new(BufferPtr& buffer, std::size_t bytes) = 0;
  virtual void finish() = 0;
  virtual void end() noexcept = 0;
};

std::unique_ptr<Engine> create_cpu_engine();

/// `link` may be null, and outlives the engine.
std::unique_ptr<Engine> create_gpu_engine(std::shared_ptr<Device> device, CudaLink* link);

}  // namespace cudafilters

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "cuda/runtime/device.hpp"
#include "gst/base/properties.hpp"
#include "gst/memory/cuda_link.hpp"
#include "gst/memory/engine.hpp"

namespace cudafilters {

enum class BackendKind : std::uint8_t { Auto, Cuda, Cpu };

struct BackendSettings {
  BackendKind backend = BackendKind::Auto;
  int device_id = cuda::kAnyDevice;
  BackendKind active = BackendKind::Auto;
};

/// Decides where an element's work runs: on the CPU, or in which context of which GPU.
class BackendChoice : public Configured<BackendSettings> {
 public:
  explicit BackendChoice(GstElement* element)
      : element_(element), link_(create_cuda_link(element)) {}

  static Properties<BackendSettings> properties();

  void start();
  void stop();
  [[nodiscard]] bool is_started() const { return engine_ != nullptr; }

  /// Between `start` and `stop`, on the streaming thread.
  [[nodiscard]] Engine& engine() const { return *engine_; }

  /// Moves to the context of `buffer`, if it has another and the settings allow. Says if it did.
  bool follow(GstBuffer* buffer);

  /// False as soon as it is known that the work will not run on a GPU.
  [[nodiscard]] bool allows_cuda_memory() const;

  void set_context(GstContext* context);
  bool answer_context_query(GstQuery* query);

 private:
  std::shared_ptr<Device> choose_device();
  void run_on(std::shared_ptr<Device> device);

  GstElement* element_;
  std::unique_ptr<CudaLink> link_;
  std::shared_ptr<Device> device_;
  std::unique_ptr<Engine> engine_;
  std::atomic<bool> on_cpu_ = false;
};

}  // namespace cudafilters

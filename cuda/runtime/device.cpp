#include "cuda/runtime/device.hpp"

#include <nvtx3/nvToolsExt.h>

#include <mutex>
#include <string>
#include <utility>

#include "core/util/error.hpp"
#include "cuda/runtime/backend.hpp"
#include "cuda/runtime/error.hpp"
#include "cuda/runtime/launch.hpp"
#include "cuda/runtime/stream.hpp"

namespace cudafilters::cuda {
namespace {

void* allocate_on(Side side, std::size_t bytes) {
  void* memory = nullptr;
  if (side == Side::Host) {
    check(cudaMallocHost(&memory, bytes), concat("pin ", bytes, " bytes on the host").c_str());
  } else {
    check(cudaMalloc(&memory, bytes), concat("allocate ", bytes, " bytes on the GPU").c_str());
  }
  return memory;
}

/// Waits for the work that may still use the memory.
void free_on(Side side, void* memory) noexcept {
  if ((side == Side::Host ? cudaFreeHost(memory) : cudaFree(memory)) != cudaSuccess) {
    forget_last_error();
  }
}

class Gpu final : public Device {
 public:
  explicit Gpu(Context context) : context_(std::move(context)) {
    const ContextScope scope(context_);
    const cudaError_t status = probe_kernels(architecture_);
    if (status == cudaErrorMemoryAllocation) check(status, "load the kernels");
    if (status != cudaSuccess) {
      throw Error(Error::Kind::NoDevice, "GPU ", context_.ordinal(),
                  " cannot run the kernels: ", cudaGetErrorString(status),
                  ". They need compute capability 7.5 or newer, and a build that includes it.");
    }
  }

  [[nodiscard]] int ordinal() const override { return context_.ordinal(); }
  [[nodiscard]] void* context() const override { return context_.handle(); }

  Block allocate(Side side, std::size_t bytes) override {
    const ContextScope scope(context_);
    return {static_cast<std::byte*>(allocate_on(side, bytes)),
            [side, context = context_](std::byte* memory) {
              const ContextScope free_scope(context);
              free_on(side, memory);
            }};
  }

  SharedQueue create_queue() override { return std::make_shared<Stream>(events_); }

  SharedQueue borrow_queue(void* stream, std::shared_ptr<void> owner) override {
    return std::make_shared<Stream>(events_, static_cast<cudaStream_t>(stream), std::move(owner));
  }

  SharedQueue borrow_foreign_queue(void* stream) override {
    auto* const handle = static_cast<cudaStream_t>(stream);
    const void* const context = Context::handle_of_stream(stream);
    if (context == context_.handle()) return borrow_queue(stream, nullptr);
    std::call_once(has_primary_events_, [&] {
      primary_events_ = std::make_shared<EventPool>(Context::primary(ordinal()));
    });
    const bool is_default =
        handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread;
    if (!is_default && context != primary_events_->context().handle()) {
      throw Error(Error::Kind::Device,
                  "The stream is of another context than the memory. Use one of the primary "
                  "context of GPU ",
                  ordinal(), ".");
    }
    return std::make_shared<Stream>(primary_events_, handle, nullptr);
  }

  std::unique_ptr<Backend> create_backend(const CurrentQueue& queue) override {
    return cuda::create_backend(std::make_shared<Workspace>(*this, queue, architecture_));
  }

  void enter(const char* name) noexcept override {
    nvtxRangePushA(name);
    context_.push();
  }

  void leave() noexcept override {
    Context::pop();
    nvtxRangePop();
  }

 private:
  Context context_;
  std::shared_ptr<EventPool> events_ = std::make_shared<EventPool>(context_);
  std::once_flag has_primary_events_;
  std::shared_ptr<EventPool> primary_events_;
  int architecture_ = 0;
};

int count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw Error(Error::Kind::NoDevice, "There is no NVIDIA driver for CUDA ", CUDART_VERSION / 1000,
                ", which the plugin was built with. A build with CUDA 12 needs driver 525 or "
                "newer, and one with CUDA 13 needs 580 or newer.");
  }
  if (status != cudaSuccess) {
    throw Error(Error::Kind::NoDevice, "CUDA found no GPU: ", cudaGetErrorString(status),
                ". Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
  }
  return count;
}

}  // namespace

std::shared_ptr<Device> open_device(int ordinal) {
  const int count = count_devices();
  if (ordinal >= count) {
    throw Error(Error::Kind::NoDevice, "There is no GPU ", ordinal,
                ". Set cuda-device-id to a number from 0 to ", count - 1, ", or to -1 for any.");
  }
  if (ordinal != kAnyDevice) return std::make_shared<Gpu>(Context::primary(ordinal));

  std::string reasons;
  Error::Kind kind = Error::Kind::NoDevice;
  for (int candidate = 0; candidate < count; ++candidate) {
    try {
      return std::make_shared<Gpu>(Context::primary(candidate));
    } catch (const Error& error) {
      reasons += concat(candidate == 0 ? "" : " ", error.what());
      if (error.kind() == Error::Kind::NoMemory) kind = error.kind();
    }
  }
  throw Error(kind, reasons);
}

std::shared_ptr<Device> join_context(int ordinal, void* context, std::shared_ptr<void> owner) {
  count_devices();
  return std::make_shared<Gpu>(Context(ordinal, context, std::move(owner)));
}

}  // namespace cudafilters::cuda

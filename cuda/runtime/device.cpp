#include "cuda/runtime/device.hpp"

#include <nvtx3/nvToolsExt.h>

#include <string>
#include <utility>

#include "core/util/error.hpp"
#include "cuda/runtime/backend.hpp"
#include "cuda/runtime/launcher.hpp"
#include "cuda/runtime/scratch.hpp"
#include "cuda/runtime/stream.hpp"

namespace cudafilters::cuda {
namespace {

class Gpu final : public Device {
 public:
  explicit Gpu(Context context) : context_(std::move(context)) {
    const ContextScope scope(context_);
    const cudaError_t status = probe_kernels();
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

  std::unique_ptr<Queue> create_queue() override { return std::make_unique<Stream>(context_); }

  std::unique_ptr<Queue> borrow_queue(void* stream) override {
    return std::make_unique<Stream>(context_, static_cast<cudaStream_t>(stream));
  }

  std::unique_ptr<Backend> create_backend(Queue& queue) override {
    return cuda::create_backend(dynamic_cast<Stream&>(queue).handle());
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
};

int count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw Error(Error::Kind::NoDevice, "There is no NVIDIA driver for CUDA ", CUDART_VERSION / 1000,
                ". Install one to use a GPU.");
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

#include "cuda/runtime/stream.hpp"

#include <utility>

#include "cuda/runtime/scratch.hpp"

namespace cudafilters::cuda {
namespace {

class StreamEvent final : public Event {
 public:
  /// Its waits sleep, so that many pipelines do not each spin on a core.
  explicit StreamEvent(Context context) : context_(std::move(context)) {
    check(cudaEventCreateWithFlags(&handle_, cudaEventDisableTiming | cudaEventBlockingSync),
          "create an event");
  }

  ~StreamEvent() override {
    const ContextScope scope(context_);
    static_cast<void>(cudaEventDestroy(handle_));
  }

  [[nodiscard]] cudaEvent_t handle() const { return handle_; }

  [[nodiscard]] bool reached() const override {
    const ContextScope scope(context_);
    const cudaError_t status = cudaEventQuery(handle_);
    if (status == cudaErrorNotReady) return false;
    check(status, "process a frame");
    return true;
  }

  void wait() const override {
    const ContextScope scope(context_);
    check(cudaEventSynchronize(handle_), "process a frame");
  }

 private:
  Context context_;
  cudaEvent_t handle_ = nullptr;
};

}  // namespace

Stream::Stream(Context context) : context_(std::move(context)), owned_(true) {
  const ContextScope scope(context_);
  check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "create a stream");
}

Stream::Stream(Context context, cudaStream_t borrowed)
    : context_(std::move(context)), handle_(borrowed), owned_(false) {}

Stream::~Stream() {
  if (!owned_) return;
  const ContextScope scope(context_);
  static_cast<void>(cudaStreamDestroy(handle_));
}

void Stream::wait_for(const Event& event) {
  const ContextScope scope(context_);
  check(cudaStreamWaitEvent(handle_, dynamic_cast<const StreamEvent&>(event).handle()),
        "order two streams");
}

Fence Stream::record() {
  const ContextScope scope(context_);
  auto event = std::make_shared<StreamEvent>(context_);
  check(cudaEventRecord(event->handle(), handle_), "record an event");
  return event;
}

void Stream::copy(std::byte* target, const std::byte* source, std::size_t bytes) {
  const ContextScope scope(context_);
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, handle_), "copy a frame");
}

void Stream::clear(std::byte* target, std::size_t bytes) {
  const ContextScope scope(context_);
  check(cudaMemsetAsync(target, 0, bytes, handle_), "clear a frame");
}

}  // namespace cudafilters::cuda

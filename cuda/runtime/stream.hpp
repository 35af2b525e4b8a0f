#pragma once

#include <cuda_runtime_api.h>

#include "core/memory/device.hpp"
#include "cuda/runtime/context.hpp"

namespace cudafilters::cuda {

class Stream final : public Queue {
 public:
  /// A new stream, which does not synchronise with the default one.
  explicit Stream(Context context);

  /// Somebody else's stream; null is the default one.
  Stream(Context context, cudaStream_t borrowed);

  ~Stream() override;

  [[nodiscard]] cudaStream_t handle() const { return handle_; }

  void wait_for(const Event& event) override;
  Fence record() override;
  void copy(std::byte* target, const std::byte* source, std::size_t bytes) override;
  void clear(std::byte* target, std::size_t bytes) override;

 private:
  Context context_;
  cudaStream_t handle_ = nullptr;
  bool owned_;
};

}  // namespace cudafilters::cuda

// Errors and scratch memory over the CUDA runtime. All of it needs a current context.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "core/memory/device.hpp"

namespace cudafilters::cuda {

/// Throws an error that says what was being done, such as "copy a frame".
void check(cudaError_t status, const char* action);

void* allocate_on(Side side, std::size_t bytes);

/// Waits for the work that may still use the memory.
void free_on(Side side, void* memory) noexcept;

/// Scratch memory that only grows. Growing loses its contents.
template <class T, Side Where = Side::Device>
class Scratch {
 public:
  T* reserve(std::size_t count) {
    if (count > capacity_) {
      // Small buffers follow the content of frames; this keeps them from growing step by step.
      constexpr std::size_t kLeastBytes = 1 << 16;
      count = std::max(count, kLeastBytes / sizeof(T));
      capacity_ = 0;
      cells_.reset();
      cells_.reset(static_cast<T*>(allocate_on(Where, count * sizeof(T))));
      capacity_ = count;
    }
    return cells_.get();
  }

  /// `values` may change as soon as this returns: CUDA stages pageable memory first.
  T* upload(std::span<const T> values, cudaStream_t stream) {
    T* const cells = reserve(std::max<std::size_t>(values.size(), 1));
    check(
        cudaMemcpyAsync(cells, values.data(), values.size_bytes(), cudaMemcpyHostToDevice, stream),
        "upload a table");
    return cells;
  }

  /// Waits for the stream.
  std::span<const T> download(std::span<const T> values, cudaStream_t stream)
    requires(Where == Side::Host)
  {
    T* const cells = reserve(std::max<std::size_t>(values.size(), 1));
    check(
        cudaMemcpyAsync(cells, values.data(), values.size_bytes(), cudaMemcpyDeviceToHost, stream),
        "download results");
    check(cudaStreamSynchronize(stream), "measure a frame");
    return {cells, values.size()};
  }

 private:
  struct Free {
    void operator()(T* cells) const { free_on(Where, cells); }
  };

  std::unique_ptr<T, Free> cells_;
  std::size_t capacity_ = 0;
};

}  // namespace cudafilters::cuda

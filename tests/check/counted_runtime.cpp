// The linker's --wrap sends the plugin's calls to the CUDA runtime through here.
#include <cuda_runtime_api.h>

#include "tests/check/suites.hpp"

namespace {

using cudafilters::test::traffic;

cudaMemoryType type_of(const void* address) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, address);
  return attributes.type;
}

void count(const void* source, const void* target, size_t bytes) {
  if (type_of(source) == cudaMemoryTypeUnregistered) {
    traffic().count_table(bytes);
  } else {
    traffic().count_copy(type_of(source) == cudaMemoryTypeDevice,
                         type_of(target) == cudaMemoryTypeDevice, bytes);
  }
}

cudaError_t count_allocation(cudaError_t status, size_t bytes) {
  if (status == cudaSuccess) traffic().count_allocation(bytes);
  return status;
}

cudaError_t count_free(cudaError_t status, const void* memory) {
  if (status == cudaSuccess && memory != nullptr) traffic().count_free();
  return status;
}

}  // namespace

std::size_t cudafilters::test::device_bytes_in_use() {
  std::size_t free = 0;
  std::size_t total = 0;
  expect(cudaMemGetInfo(&free, &total) == cudaSuccess);
  return total - free;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {

decltype(cudaMemcpyAsync) __real_cudaMemcpyAsync;
decltype(cudaMemcpy2DAsync) __real_cudaMemcpy2DAsync;
decltype(cudaMalloc) __real_cudaMalloc;
decltype(cudaMallocHost) __real_cudaMallocHost;
decltype(cudaFree) __real_cudaFree;
decltype(cudaFreeHost) __real_cudaFreeHost;

cudaError_t __wrap_cudaMemcpyAsync(void* target, const void* source, size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  count(source, target, bytes);
  return __real_cudaMemcpyAsync(target, source, bytes, kind, stream);
}

cudaError_t __wrap_cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source,
                                     size_t source_pitch, size_t width, size_t height,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  count(source, target, width * height);
  return __real_cudaMemcpy2DAsync(target, target_pitch, source, source_pitch, width, height, kind,
                                  stream);
}

cudaError_t __wrap_cudaMalloc(void** memory, size_t bytes) {
  return count_allocation(__real_cudaMalloc(memory, bytes), bytes);
}

cudaError_t __wrap_cudaMallocHost(void** memory, size_t bytes) {
  return count_allocation(__real_cudaMallocHost(memory, bytes), bytes);
}

cudaError_t __wrap_cudaFree(void* memory) { return count_free(__real_cudaFree(memory), memory); }

cudaError_t __wrap_cudaFreeHost(void* memory) {
  return count_free(__real_cudaFreeHost(memory), memory);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

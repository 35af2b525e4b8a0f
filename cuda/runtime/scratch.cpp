#include "cuda/runtime/scratch.hpp"

#include "core/util/error.hpp"

namespace cudafilters::cuda {
namespace {

/// Otherwise the next launch would report a failure that has been dealt with.
void forget_last_error() { static_cast<void>(cudaGetLastError()); }

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  forget_last_error();
  if (status == cudaErrorMemoryAllocation) {
    throw Error(Error::Kind::NoMemory, "CUDA has too little memory to ", action,
                ". Free some, use smaller frames, or set backend=cpu.");
  }
  throw Error(Error::Kind::Device, "CUDA failed to ", action, ": ", cudaGetErrorString(status),
              ". Check the GPU with nvidia-smi and restart the program.");
}

void* allocate_on(Side side, std::size_t bytes) {
  void* memory = nullptr;
  if (side == Side::Host) {
    check(cudaMallocHost(&memory, bytes), concat("pin ", bytes, " bytes on the host").c_str());
  } else {
    check(cudaMalloc(&memory, bytes), concat("allocate ", bytes, " bytes on the GPU").c_str());
  }
  return memory;
}

void free_on(Side side, void* memory) noexcept {
  if ((side == Side::Host ? cudaFreeHost(memory) : cudaFree(memory)) != cudaSuccess) {
    forget_last_error();
  }
}

}  // namespace cudafilters::cuda

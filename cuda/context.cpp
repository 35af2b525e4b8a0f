#include "cuda/context.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include "core/error.hpp"

namespace cudafilters::cuda {
namespace {

/// The few driver calls that the runtime lacks. Linking them would make the plugin need a driver.
/// They are used only after the runtime has found a GPU, so the library is there.
struct Driver {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library, name));
  }

  decltype(cuGetErrorString)* error_string = find<decltype(cuGetErrorString)>("cuGetErrorString");
  decltype(cuDeviceGet)* device = find<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(cuDevicePrimaryCtxRetain)* retain =
      find<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(cuDevicePrimaryCtxRelease)* release =
      find<decltype(cuDevicePrimaryCtxRelease)>("cuDevicePrimaryCtxRelease_v2");
  decltype(cuCtxPushCurrent)* push = find<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  decltype(cuCtxPopCurrent)* pop = find<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
};

const Driver& driver() {
  static const Driver kDriver;
  return kDriver;
}

}  // namespace

Context Context::primary(int ordinal) {
  CUdevice device = 0;
  CUcontext handle = nullptr;
  CUresult result = driver().device(&device, ordinal);
  if (result == CUDA_SUCCESS) result = driver().retain(&handle, device);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    throw Error(Error::Kind::NoMemory, "GPU ", ordinal,
                " has too little memory to be opened. Free some, or set backend=cpu.");
  }
  if (result != CUDA_SUCCESS) {
    const char* reason = nullptr;
    driver().error_string(result, &reason);
    throw Error(Error::Kind::NoDevice, "GPU ", ordinal,
                " cannot be opened: ", reason != nullptr ? reason : "unknown error",
                ". Check it with nvidia-smi.");
  }
  return {ordinal, handle, {handle, [device](void*) { driver().release(device); }}};
}

void Context::push() const noexcept { driver().push(static_cast<CUcontext>(handle_)); }

void Context::pop() noexcept {
  CUcontext popped = nullptr;
  driver().pop(&popped);
}

}  // namespace cudafilters::cuda

#include "core/util/error.hpp"
#include "cuda/runtime/device.hpp"

namespace cudafilters::cuda {

std::shared_ptr<Device> open_device(int /*ordinal*/) {
  throw Error(Error::Kind::NoDevice,
              "The plugin was built without CUDA. Build it with -Dcuda=enabled to use a GPU.");
}

}  // namespace cudafilters::cuda

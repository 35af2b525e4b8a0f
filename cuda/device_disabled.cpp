#include "core/error.hpp"
#include "cuda/device.hpp"

namespace cudafilters::cuda {

std::shared_ptr<Device> open_device(int /*ordinal*/) {
  throw Error(Error::Kind::NoDevice,
              "The plugin was built without CUDA. Build it with -Dcuda=enabled to use a GPU.");
}

}  // namespace cudafilters::cuda

#pragma once

#include <cuda_runtime_api.h>
#include <memory>

namespace cudafilters::cuda {

/// Each operation's folder specialises this for its interface.
template <class Interface>
std::unique_ptr<Interface> create_operator(cudaStream_t stream);

}  // namespace cudafilters::cuda

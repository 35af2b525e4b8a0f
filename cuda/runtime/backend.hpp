#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "core/exec/backend.hpp"

namespace cudafilters::cuda {

std::unique_ptr<Backend> create_backend(cudaStream_t stream);

}  // namespace cudafilters::cuda

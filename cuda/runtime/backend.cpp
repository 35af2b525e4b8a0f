#include "cuda/runtime/backend.hpp"

#include "core/exec/operators.hpp"
#include "cuda/runtime/create_operator.hpp"

namespace cudafilters::cuda {

std::unique_ptr<Backend> create_backend(cudaStream_t stream) {
  return backend_with([stream]<class Interface>(std::type_identity<Interface>) {
    return create_operator<Interface>(stream);
  });
}

}  // namespace cudafilters::cuda

#include "cpu/runtime/backend.hpp"

#include "core/exec/operators.hpp"
#include "cpu/runtime/create_operator.hpp"

namespace cudafilters::cpu {

std::unique_ptr<Backend> create_backend() {
  return backend_with(
      []<class Interface>(std::type_identity<Interface>) { return create_operator<Interface>(); });
}

}  // namespace cudafilters::cpu

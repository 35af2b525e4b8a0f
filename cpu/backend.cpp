#include "cpu/backend.hpp"

#include "core/backend_over.hpp"
#include "cpu/comparer.hpp"
#include "cpu/executor.hpp"
#include "cpu/integrator.hpp"
#include "cpu/label/labeller.hpp"
#include "cpu/separable.hpp"

namespace cudafilters::cpu {

std::unique_ptr<Backend> create_backend() {
  return std::make_unique<BackendOver<Executor, Separable, Comparer, Integrator, Labeller>>();
}

}  // namespace cudafilters::cpu

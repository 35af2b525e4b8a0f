#include "cpu/backend.hpp"

#include "core/backend_over.hpp"
#include "cpu/comparer.hpp"
#include "cpu/dct/transformer.hpp"
#include "cpu/executor.hpp"
#include "cpu/integrator.hpp"
#include "cpu/label/labeller.hpp"
#include "cpu/separable.hpp"
#include "cpu/summer.hpp"

namespace cudafilters::cpu {
namespace {

struct Parts {
  using Executor = cpu::Executor;
  using Separable = cpu::Separable;
  using Transformer = cpu::Transformer;
  using Summer = cpu::Summer;
  using Comparer = cpu::Comparer;
  using Integrator = cpu::Integrator;
  using Labeller = cpu::Labeller;
};

}  // namespace

std::unique_ptr<Backend> create_backend() { return std::make_unique<BackendOver<Parts>>(); }

}  // namespace cudafilters::cpu

#include "core/separable/operator.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/separable/banded.hpp"
#include "cuda/separable/two_pass.hpp"

namespace cudafilters::cuda {
namespace {

/// Runs separable plans on the tensor cores, and in two plain passes what does not fit them.
class Separable final : public SeparableOperator {
 public:
  explicit Separable(cudaStream_t stream) : banded_(stream), two_pass_(stream) {}

  void filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
              const Plane& unrounded) override {
    const auto reserve = [this](std::size_t count) { return between_stages_.reserve(count); };
    for (const Round& round : lay_out_passes(plan, source, target, unrounded, reserve)) {
      for (const Pass& left_over : banded_.run(round)) two_pass_.run(left_over);
    }
  }

 private:
  BandedFilter banded_;
  TwoPassFilter two_pass_;
  Scratch<float> between_stages_;
};

}  // namespace

template <>
std::unique_ptr<SeparableOperator> create_operator(cudaStream_t stream) {
  return std::make_unique<Separable>(stream);
}

}  // namespace cudafilters::cuda

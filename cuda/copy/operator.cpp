#include "core/copy/operator.hpp"
#include "cuda/runtime/copy.hpp"
#include "cuda/runtime/create_operator.hpp"

namespace cudafilters::cuda {
namespace {

class Copier final : public CopyOperator {
 public:
  explicit Copier(cudaStream_t stream) : launcher_(stream) {}

  void copy(const Picture& source, const Picture& target) override {
    copy_picture(launcher_, source, target, Start::AfterPrevious);
  }

 private:
  Launcher launcher_;
};

}  // namespace

template <>
std::unique_ptr<CopyOperator> create_operator(cudaStream_t stream) {
  return std::make_unique<Copier>(stream);
}

}  // namespace cudafilters::cuda

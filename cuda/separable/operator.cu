#include "core/separable/operator.hpp"

#include "core/separable/in_floats.hpp"
#include "cuda/runtime/create_operator.hpp"
#include "cuda/runtime/executor.cuh"
#include "cuda/separable/banded.hpp"
#include "cuda/separable/decimator.hpp"
#include "cuda/separable/expander.hpp"
#include "cuda/separable/two_pass.hpp"

namespace cudafilters::cuda {
namespace {

/// Gives each pass of a separable plan to the first filter that takes it.
class Separable final : public SeparableOperator {
 public:
  explicit Separable(Workspace& workspace)
      : workspace_(workspace), decimator_(workspace), banded_(workspace), two_pass_(workspace) {}

  void filter(const Picture& source, const Picture& target, const SeparablePlan& plan,
              const Plane& unrounded) override {
    const auto plainly = [this](const Picture& from, const Picture& to, const SeparablePlan& stages,
                                const Plane& floats) {
      auto rounds = lay_out_passes(stages, from, to, floats, workspace_.memory());
      for (Round& round : rounds.view) run(round);
    };
    if (!needs_floats(plan) || weighs_on_its_way(source, plan)) {
      plainly(source, target, plan, unrounded);
      return;
    }
    filter_in_floats<2>(Executor(workspace_), source, target, plan, unrounded, plainly);
  }

  // Halves cannot hold them.
  void filter_floats(const Plane& source, const Plane& target, const PlanePlan& plan) override {
    two_pass_.run(pass_of_floats(source, target, plan));
  }

 private:
  /// All filters do for RGBA and its like.
  static bool weighs_on_its_way(const Picture& source, const SeparablePlan& plan) {
    return plan[0].weights && !plan[0].filters_luma && source.planes[0].channels == kMaxChannels;
  }

  void run(Round& round) {
    decimator_.run(round);
    expand_to_levels(workspace_, round);
    banded_.run(round);
    for (const Pass& left_over : round) two_pass_.run(left_over);
  }

  Workspace& workspace_;
  Decimator decimator_;
  BandedFilter banded_;
  TwoPassFilter two_pass_;
};

}  // namespace

template <>
std::unique_ptr<SeparableOperator> create_operator(Workspace& workspace) {
  return std::make_unique<Separable>(workspace);
}

}  // namespace cudafilters::cuda

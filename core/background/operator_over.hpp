#pragma once

#include "core/background/exposure_fit.hpp"
#include "core/background/ghosts.hpp"
#include "core/background/operator.hpp"
#include "core/background/update.hpp"
#include "core/exec/executor.hpp"

namespace cudafilters {

/// The order of the steps, on either backend. `Fitter` runs an `ExposureFit` for a task.
template <StepExecutor Executor, class Fitter>
class BackgroundOperatorOver final : public BackgroundOperator {
 public:
  BackgroundOperatorOver(Executor executor, Fitter fit) : executor_(executor), fit_(fit) {}

  void subtract(const BackgroundTask& task, const Plane& mask) override {
    constexpr int kRun = Executor::kRunPixels;
    static_assert(BackgroundModel::kLongestRun % kRun == 0);
    auto* const exposure = task.model.of_frame<Exposure>();
    fit_(task, exposure);
    const Place pixel{2 / static_cast<float>(mask.width), 2 / static_cast<float>(mask.height)};
    with_level_type({.sample = task.frame.sample()}, [&]<class Sample>(Sample) {
      executor_.for_each({ceil_div(mask.width, kRun), mask.height},
                         UpdateBackground<Sample, kRun>{task, exposure, mask, pixel});
    });
    if (task.pace.seeks_ghosts) expire_ghosts(task);
  }

 private:
  void expire_ghosts(const BackgroundTask& task) {
    const Size size = task.frame.size();
    const int spacing = GhostSurvey::spacing_for(size);
    const Size cells{ceil_div(size.width, spacing), ceil_div(size.height, spacing)};
    const auto parents = executor_.memory().template lease<std::uint32_t>(cells.area());
    const auto votes = executor_.memory().template lease<GhostVotes>(cells.area());
    const GhostSurvey survey{task.frame, task.model, spacing, cells, parents.get(), votes.get()};
    executor_.for_each(cells, MarkCovered{survey});
    executor_.for_each(cells, JoinCovered{survey});
    executor_.for_each({cells.width, VoteOnGhosts::kSides * cells.height}, VoteOnGhosts{survey});
    executor_.for_each(cells, ExpireGhosts{survey});
  }

  Executor executor_;
  Fitter fit_;
};

}  // namespace cudafilters

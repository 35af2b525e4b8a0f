#include <algorithm>
#include <functional>

#include "core/background/operator_over.hpp"
#include "cpu/background/rows.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/executor.hpp"

namespace cudafilters::cpu {
namespace {

/// One thread plays every member.
struct SerialTeam {
  template <class Work>
  static void for_each(Work work) {
    for (int member = 0; member < ExposureFit::kMembers; ++member) work(member);
  }

  template <class Work>
  static auto sum(Work work) {
    decltype(work(0)) totals{};
    for_each([&](int member) {
      std::ranges::transform(totals, work(member), totals.begin(), std::plus());
    });
    return totals;
  }
};

struct UpdatingExecutor : Executor {
  using Executor::Executor;
  using Executor::for_each;

  template <class Sample>
  void for_each(Size size, const RowUpdate<Sample>& step) const {
    for_indices(size.height, [&](int y) { update_row(step, size.width, y); });
  }
};

void fit_exposure(const BackgroundTask& task, Exposure* exposure) {
  ExposureFit::Probes probes;
  SerialTeam team;
  *exposure = ExposureFit(probes).run(team, task, *exposure);
}

}  // namespace

template <>
std::unique_ptr<BackgroundOperator> create_operator(BlockPool& memory) {
  return std::make_unique<BackgroundOperatorOver<UpdatingExecutor, decltype(&fit_exposure)>>(
      UpdatingExecutor(memory), fit_exposure);
}

}  // namespace cudafilters::cpu

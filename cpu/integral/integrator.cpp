#include "cpu/integral/integrator.hpp"

#include <oneapi/tbb/parallel_invoke.h>

#include <algorithm>
#include <vector>

#include "core/integral/windows.hpp"
#include "cpu/runtime/create_operator.hpp"
#include "cpu/runtime/luma_row.hpp"

namespace cudafilters::cpu {
namespace {

template <bool Squared>
void fill_table(const Luma& source, const Plane& table) {
  if (table.data == nullptr) return;
  with_total_type(table, [&]<class Total>(Total) {
    const auto cells = static_cast<std::size_t>(table.stride / sizeof(Total));
    std::vector<std::uint16_t> levels(source.size().width);
    std::fill_n(table.row<Total>(0), cells, 0);
    for (int y = 1; y < table.height; ++y) {
      read_luma_row(source, y - 1, levels.data());
      const Total* above = table.row<Total>(y - 1);
      auto* row = table.row<Total>(y);
      Total left = row[0] = 0;
      for (std::size_t x = 0; x < levels.size(); ++x) {
        left += Squared ? Total{levels[x]} * levels[x] : levels[x];
        row[x + 1] = above[x + 1] + left;
      }
      std::fill(row + levels.size() + 1, row + cells, 0);
    }
  });
}

}  // namespace

void Integrator::integrate(const Luma& source, const Tables& tables) {
  tbb::parallel_invoke([&] { fill_table<false>(source, tables.sums); },
                       [&] { fill_table<true>(source, tables.squares); });
}

void Integrator::measure_windows(const WindowTask& task) {
  read_windows(executor(), task, [&](const Tables& tables) { integrate(task.source, tables); });
}

template <>
std::unique_ptr<IntegralOperator> create_operator(BlockPool& memory) {
  return std::make_unique<Integrator>(memory);
}

}  // namespace cudafilters::cpu

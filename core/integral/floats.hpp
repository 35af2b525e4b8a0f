// Totals of floats, in doubles. Each is summed in one fixed order, so every run gives the same
// bits.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "core/exec/executor.hpp"
#include "core/integral/operator.hpp"

namespace cudafilters {

CF_PORTABLE double finite_or_zero(float value) {
  return std::abs(value) <= std::numeric_limits<float>::max() ? value : 0;
}

/// A cell takes a whole row or some whole columns, and the cells lie in a grid this wide.
inline constexpr int kLinesAbreast = 32;

inline Size grid_of_lines(int lines) { return {kLinesAbreast, ceil_div(lines, kLinesAbreast)}; }

/// Row y + 1 of the tables gets the running totals of row y, and the padding zeros.
struct TotalRow {
  Plane source;
  Tables tables;

  CF_PORTABLE void operator()(int lane, int group) const {
    const int y = group * kLinesAbreast + lane;
    if (y > source.height) return;
    double sum = 0;
    double squares = 0;
    for (int x = 0; x * std::ptrdiff_t{sizeof(double)} < tables.sums.stride; ++x) {
      const bool inside = x <= source.width;
      const double value =
          inside && x > 0 && y > 0 ? finite_or_zero(source.row<float>(y - 1)[x - 1]) : 0;
      sum += value;
      squares += value * value;
      tables.sums.row<double>(y)[x] = inside ? sum : 0;
      tables.squares.row<double>(y)[x] = inside ? squares : 0;
    }
  }
};

/// Adds up `Run` columns. With a radius it adds the total of each row's window, not all to the
/// left, which keeps the totals small and so their differences exact to more digits.
template <int Run>
struct TotalColumns {
  Plane rows;
  int radius;  ///< Negative for none; `totals` may then be `rows`.
  Plane totals;

  CF_PORTABLE void operator()(int lane, int group) const {
    const int left = (group * kLinesAbreast + lane) * Run;
    std::array<double, Run> sums{};
    for (int y = 0; y < totals.height; ++y) {
      const double* row = rows.row<double>(y);
      CF_UNROLL
      for (int i = 0; i < Run; ++i) {
        if (left + i >= totals.width) break;
        const Reach reach(left + i, radius, rows.width - 1);
        sums[i] += radius < 0 ? row[left + i] : row[reach.end] - row[reach.begin];
        totals.row<double>(y)[left + i] = sums[i];
      }
    }
  }
};

struct ReadFloatWindow {
  FloatWindowTask task;
  Tables columns;

  CF_PORTABLE void operator()(int x, int y) const {
    const WindowSettings& settings = task.settings;
    const Reach horizontal(x, settings.window.width / 2, task.source.width);
    const Reach vertical(y, settings.window.height / 2, task.source.height);
    const double count = horizontal.length() * vertical.length();
    const auto mean_of = [&](const Plane& table) {
      return (table.row<double>(vertical.end)[x] - table.row<double>(vertical.begin)[x]) / count;
    };
    const double mean = mean_of(columns.sums);
    const double variance = mean_of(columns.squares) - mean * mean;
    const double deviation = variance > 0 ? std::sqrt(variance) : 0;

    const auto result =
        static_cast<float>(settings.statistic == Statistic::Deviation ? deviation : mean);
    task.unrounded.row<float>(y)[x] = result;
    int level = nearest_level(result, task.levels.sample);
    if (settings.statistic >= Statistic::AboveMean) {
      const double threshold =
          settings.statistic == Statistic::AboveMean
              ? mean - settings.offset
              : mean * (1 + settings.sauvola_k * (deviation / task.half_range - 1));
      // As a float, so that the rounding of the totals cannot put a flat area above its own mean.
      level =
          finite_or_zero(task.source.row<float>(y)[x]) > static_cast<float>(threshold) ? 255 : 0;
    }
    task.levels.set_level(x, y, 0, level);
  }
};

/// The part of the operator that both backends share.
template <StepExecutor Executor>
class FloatIntegrator : public IntegralOperator {
 public:
  explicit FloatIntegrator(Executor executor) : executor_(executor) {}

  void integrate_floats(const Plane& source, const Tables& tables) final {
    total(source, tables, -1, tables);
  }

  void measure_float_windows(const FloatWindowTask& task) final {
    const Plane layout = float_tables_for(task.source.size()).sums;
    std::array<Leased<Plane>, 4> tables;
    for (Leased<Plane>& table : tables) table = executor_.memory().lease(layout);
    const Tables columns{tables[2].view, tables[3].view};
    total(task.source, {tables[0].view, tables[1].view}, task.settings.window.width / 2, columns);
    executor_.for_each(task.source.size(), ReadFloatWindow{task, columns});
  }

 protected:
  [[nodiscard]] const Executor& executor() const { return executor_; }

 private:
  void total(const Plane& source, const Tables& rows, int radius, const Tables& totals) const {
    using Columns = TotalColumns<Executor::kRunSamples>;
    const Size grid = grid_of_lines(ceil_div(rows.sums.width, Executor::kRunSamples));
    executor_.for_each(grid_of_lines(rows.sums.height), TotalRow{source, rows});
    executor_.for_each(grid, Columns{rows.sums, radius, totals.sums});
    executor_.for_each(grid, Columns{rows.squares, radius, totals.squares});
  }

  Executor executor_;
};

}  // namespace cudafilters

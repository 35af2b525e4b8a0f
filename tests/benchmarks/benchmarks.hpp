// Each prints a Markdown table if `wanted` asks for it, and throws if an output is wrong.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>

namespace cudafilters::test {

void time_cpu(std::string_view wanted);
void time_scaling(std::string_view wanted);
void time_kernels(std::string_view wanted);
void time_pipelines(std::string_view wanted);

/// The median of five rounds, after one that warms up.
inline double median_of_rounds(const std::function<double()>& round) {
  round();
  std::array<double, 5> results{};
  std::ranges::generate(results, round);
  std::ranges::sort(results);
  return results[results.size() / 2];
}

}  // namespace cudafilters::test

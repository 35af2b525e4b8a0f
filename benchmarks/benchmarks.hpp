// Each prints a Markdown table, and throws if an output is wrong.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/support/pipeline.hpp"

namespace cudafilters::test {

void time_cpu();
void time_scaling();
void time_growth();
void time_boxes();
void time_crowd();
void time_pipelines();
void time_streams();
void time_decoders();
void time_cpu_conversions();
void time_gpu_conversions();

/// Those whose names contain `wanted`.
void time_kernels(std::string_view wanted);

/// The median of five rounds, after one that warms up.
inline double median_of_rounds(const std::function<double()>& round) {
  round();
  std::array<double, 5> results{};
  std::ranges::generate(results, round);
  std::ranges::sort(results);
  return results[results.size() / 2];
}

/// The same for each of two figures.
inline std::pair<double, double> medians_of_rounds(
    const std::function<std::pair<double, double>()>& round) {
  std::vector<double> seconds;
  const double first = median_of_rounds([&] {
    const auto [one, other] = round();
    seconds.push_back(other);
    return one;
  });
  return {first, median_of_rounds([next = seconds.begin()]() mutable { return *next++; })};
}

/// A map waits for the GPU, and downloads the frame.
inline Output pull_and_map(const Pipeline& pipeline) {
  std::optional<Output> output = pipeline.pull();
  GstMapInfo map{};
  if (!output || gst_buffer_map(output->buffer.get(), &map, GST_MAP_READ) == FALSE) {
    throw std::runtime_error("A frame is missing.");
  }
  gst_buffer_unmap(output->buffer.get(), &map);
  return std::move(*output);
}

}  // namespace cudafilters::test

// Usage: benchmarks [TEXT]
//
// TEXT is "CPU", "CPU-formats", "Scaling", "Growth", "Metas", "Crowd", "Pipeline", "Streams",
// "Decoders", "GPU-formats", or a part of the names of kernels. Without it, all benchmarks run.
#include <gst/gst.h>

#include <cstdlib>
#include <iostream>
#include <vector>

#include "benchmarks/benchmarks.hpp"

namespace cudafilters::test {
namespace {

void run(std::string_view wanted) {
  // What needs no GPU comes first.
  const std::vector<std::pair<std::string_view, void (*)()>> named{
      {"CPU", time_cpu},
      {"CPU-formats", time_cpu_conversions},
      {"Scaling", time_scaling},
      {"Growth", time_growth},
      {"Metas", time_boxes},
      {"Crowd", time_crowd},
      {"Pipeline", time_pipelines},
      {"Streams", time_streams},
      {"Decoders", time_decoders},
      {"GPU-formats", time_gpu_conversions}};
  bool found = false;
  for (const auto& [name, time] : named) {
    if (wanted.empty() || wanted == name) time();
    found |= wanted == name;
  }
  if (!found) time_kernels(wanted);
}

}  // namespace
}  // namespace cudafilters::test

int main(int argc, char** argv) try {
  gst_init(&argc, &argv);
  std::cout << std::unitbuf;
  cudafilters::test::run(argc > 1 ? argv[1] : "");
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}

// Usage: benchmarks [TEXT]
//
// TEXT is "CPU", "Scaling", "Pipeline", or a part of the names of kernels. Without it, all
// benchmarks run.
#include <gst/gst.h>

#include <cstdlib>
#include <iostream>

#include "tests/benchmarks/benchmarks.hpp"

int main(int argc, char** argv) try {
  gst_init(&argc, &argv);
  const std::string_view wanted = argc > 1 ? argv[1] : "";
  std::cout << std::unitbuf;
  cudafilters::test::time_cpu(wanted);
  cudafilters::test::time_scaling(wanted);
  cudafilters::test::time_kernels(wanted);
  cudafilters::test::time_pipelines(wanted);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}

#include "tests/check/suites.hpp"

bool cudafilters::test::on_real_gpu() { return false; }

std::size_t cudafilters::test::device_bytes_in_use() { return 0; }

std::string cudafilters::test::kernels_never_launched() { return "This build has none."; }

std::shared_ptr<void> cudafilters::test::stall(Queue& /*queue*/) { return nullptr; }

#include "tests/check/suites.hpp"

std::size_t cudafilters::test::device_bytes_in_use() { return 0; }

#include "tests/check/suites.hpp"

namespace cudafilters::test {

bool built_with_analytics() { return false; }
void add_analytics_tests(TCase* /*tests*/) {}

}  // namespace cudafilters::test

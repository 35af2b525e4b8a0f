#include "tests/check/suites.hpp"

namespace cudafilters::test {

bool built_with_analytics() { return false; }
void add_empty_analytics(GstBuffer* /*buffer*/) {}
void add_analytics_face(GstBuffer* /*buffer*/, Rect /*box*/) {}

void add_analytics_tests(TCase* /*tests*/) {}

}  // namespace cudafilters::test

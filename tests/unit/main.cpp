// The planners of `core/`, without backends or pipelines.
#include <cstdlib>

#include "tests/unit/suites.hpp"

int main() {
  using namespace cudafilters::test;
  init_gstreamer();
  Suite* suite = suite_create("unit");
  TCase* tests = tcase_create("plans");
  suite_add_tcase(suite, tests);
  add_assignment_tests(tests);
  add_block_pool_tests(tests);
  add_box_index_tests(tests);
  add_cadence_tests(tests);
  add_format_tests(tests);
  add_privacy_plan_tests(tests);
  add_resize_plan_tests(tests);
  add_schedule_tests(tests);
  add_separable_plan_tests(tests);
  add_tensor_tile_tests(tests);
  return gst_check_run_suite(suite, "unit", __FILE__) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

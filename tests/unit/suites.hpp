#pragma once

#include "tests/support/expect.hpp"

namespace cudafilters::test {

void add_assignment_tests(TCase* tests);
void add_block_pool_tests(TCase* tests);
void add_box_index_tests(TCase* tests);
void add_cadence_tests(TCase* tests);
void add_format_tests(TCase* tests);
void add_privacy_plan_tests(TCase* tests);
void add_resize_plan_tests(TCase* tests);
void add_schedule_tests(TCase* tests);
void add_separable_plan_tests(TCase* tests);
void add_tensor_tile_tests(TCase* tests);

}  // namespace cudafilters::test

#include "core/interp/schedule.hpp"

#include <cmath>
#include <vector>

#include "tests/unit/suites.hpp"

namespace cudafilters::test {
namespace {

constexpr Nanoseconds kMillisecond = 1'000'000;
constexpr Nanoseconds kInputTime = 50 * kMillisecond;

/// The time of an output in milliseconds, and its phase in percent.
using Outputs = std::vector<std::pair<Nanoseconds, long>>;

/// From 20 to 50 frames a second.
Outputs outputs_of(const std::vector<Nanoseconds>& milliseconds) {
  Schedule schedule;
  schedule.set_rules({.rate = {50, 1}, .nominal = kInputTime, .max_gap = 4 * kInputTime});
  Outputs outputs;
  const auto drain = [&] {
    while (const auto output = schedule.next()) {
      outputs.emplace_back(output->time / kMillisecond, std::lround(100 * output->phase));
    }
    schedule.advance();
  };
  for (const Nanoseconds time : milliseconds) {
    if (schedule.arrive({time * kMillisecond, kInputTime})) drain();
  }
  schedule.finish();
  drain();
  return outputs;
}

TEST(outputs_lie_between_their_inputs_and_the_last_one_is_held) {
  expect(outputs_of({0, 50, 100}) ==
         Outputs{{0, 0}, {20, 40}, {40, 80}, {60, 20}, {80, 60}, {100, 0}, {120, 0}, {140, 0}});
}

TEST(a_gap_is_left_empty) {
  expect(outputs_of({0, 1000}) ==
         Outputs{{0, 0}, {20, 0}, {40, 0}, {1000, 0}, {1020, 0}, {1040, 0}});
}

TEST(an_input_that_is_a_little_behind_is_dropped) {
  expect(outputs_of({0, 50, 49, 100}) == outputs_of({0, 50, 100}));
}

TEST(times_do_not_drift_in_a_year) {
  constexpr std::int64_t kPeriods = 31'536;
  expect(FrameRate{30'000, 1001}.time_of(30'000 * kPeriods) == 1001'000 * kMillisecond * kPeriods);
}

}  // namespace

void add_schedule_tests(TCase* tests) {
  tcase_add_test(tests, outputs_lie_between_their_inputs_and_the_last_one_is_held);
  tcase_add_test(tests, a_gap_is_left_empty);
  tcase_add_test(tests, an_input_that_is_a_little_behind_is_dropped);
  tcase_add_test(tests, times_do_not_drift_in_a_year);
}

}  // namespace cudafilters::test

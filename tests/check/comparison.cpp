// The CUDA backend against the CPU backend.
#include "tests/check/rig.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

/// Separable filters sum in another order on each backend; all else is the same arithmetic.
int tolerance_of(const Subject& subject) {
  return subject.element.starts_with("cudagauss") || subject.element.starts_with("cudaresize") ? 1
                                                                                               : 0;
}

GST_START_TEST(backends_agree) {
  const Subject& subject = subjects()[__i__];
  for (const Video& video : every_format_and_size()) {
    const Shots on_cpu = Rig(subject.element + " backend=cpu", subject.output_caps).run(video);
    const int difference = largest_difference(subject.run(video), on_cpu);
    expect(difference <= tolerance_of(subject),
           subject.element + " on " + video.caps() + " differs by " + std::to_string(difference));
  }
}
GST_END_TEST

}  // namespace

void add_comparison_tests(TCase* tests) {
  tcase_add_loop_test(tests, backends_agree, 0, static_cast<int>(subjects().size()));
}

}  // namespace cudafilters::test

// What only the real kernels can show: that they agree with the CPU backend, in bounded memory.
#include "tests/check/rig.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

/// Separable filters sum in another order on each backend, and each has its own logarithm. All else
/// is the same arithmetic.
int tolerance_of(const Subject& subject) {
  const auto is = [&](const char* name) { return subject.element.starts_with(name); };
  return is("cudaconvolve") || is("cudagauss") || is("cudaresize") ||
                 is("cudadct mode=coefficients")
             ? 1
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

/// The bytes that a blur of one frame allocates, besides the frames.
std::size_t scratch_of(const std::string& element, const Video& video) {
  const auto allocated_by = [&](const std::string& description) {
    traffic().reset();
    Rig(on_backend(description)).run(video);
    return traffic().allocated_bytes.load();
  };
  return allocated_by(element) - allocated_by("cudadct");
}

GST_START_TEST(scratch_memory_stays_within_five_frames_and_16_mb) {
  const Video video{"RGBA", 3840, 2160};
  for (const char* element :
       {"cudagauss", "cudagauss sigma=20", "cudagauss sigma=10000",
        "cudagauss sigma-x=10000 sigma-y=7", "cudagauss sigma-x=1 sigma-y=10000 kernel=deriche",
        "cudaconvolve kernel-x=<1,2,1> border=wrap"}) {
    expect(scratch_of(element, video) <= 5 * video.info().size + 16'000'000, element);
  }
}
GST_END_TEST

GST_START_TEST(interpolation_at_4k_stays_under_1_gb) {
  traffic().reset();
  Rig(on_backend("cudainterp"), "video/x-raw,framerate=50/1").run({"NV12", 3840, 2160});
  expect(traffic().allocated_bytes < 1'000'000'000);
}
GST_END_TEST

}  // namespace

void add_agreement_tests(TCase* tests) {
  tcase_add_loop_test(tests, backends_agree, 0, static_cast<int>(subjects().size()));
  tcase_add_test(tests, interpolation_at_4k_stays_under_1_gb);
  tcase_add_test(tests, scratch_memory_stays_within_five_frames_and_16_mb);
}

}  // namespace cudafilters::test

// What only the real kernels can show: that they agree with the CPU backend, in bounded memory.
#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/kernel_tour.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

/// Filters and conversions sum in another order on each backend, and each has its own logarithm.
/// All else is the same arithmetic.
int tolerance_of(const Subject& subject) {
  if (subject.sets({"cudaresize"})) {
    const bool converts = subject.output_caps.find("format=") != std::string::npos;
    return subject.sets({"method=nearest", "method=decimate"}) && !converts ? 0 : 1;
  }
  if (subject.sets({"style=fill", "style=pixelate"})) return 0;
  return subject.sets({"cudaconvolve", "cudagauss", "cudadct mode=coefficients"}) ? 1 : 0;
}

void expect_agreement(const Visit& visit) {
  const auto run_on = [&](const char* backend) {
    Fixture fixture(concat(visit.subject.element, " backend=", backend), visit.subject.output_caps);
    return fixture.run(visit.video, [&](const Video& video, int index) {
      return visit.supply(fixture, video, index);
    });
  };
  const int difference = largest_difference(run_on("cuda"), run_on("cpu"));
  expect(difference <= tolerance_of(visit.subject),
         concat(visit.subject.element, " on ", visit.video.caps(), " differs by ", difference));
}

TEST(backends_agree) {
  for (const Video& video : every_format_and_size()) {
    expect_agreement({subjects()[instance], video});
  }
}

TEST(the_tour_agrees_and_leaves_out_no_kernel) {
  for (const Visit& visit : kernel_tour()) expect_agreement(visit);
  const std::string left_out = kernels_never_launched();
  expect(left_out.empty(), "Add work to kernel_tour() for:\n" + left_out);
}

/// The bytes that a blur of one frame allocates, besides the frames.
std::size_t scratch_of(const std::string& element, const Video& video) {
  const auto allocated_by = [&](const std::string& description) {
    traffic().reset();
    Fixture(on_backend(description)).run(video);
    return traffic().allocated_bytes.load();
  };
  return allocated_by(element) - allocated_by("cudadct");
}

TEST(scratch_memory_stays_within_five_frames_and_16_mb) {
  const Video video{"RGBA", 3840, 2160};
  for (const char* element :
       {"cudagauss", "cudagauss sigma=20", "cudagauss sigma=10000",
        "cudagauss sigma-x=10000 sigma-y=7", "cudagauss sigma-x=1 sigma-y=10000 kernel=deriche",
        "cudaconvolve kernel-x=<1,2,1> border=wrap"}) {
    expect(scratch_of(element, video) <= 5 * video.info().size + 16'000'000, element);
  }
}

TEST(interpolation_at_4k_stays_under_1_gb) {
  traffic().reset();
  Fixture(on_backend("cudainterp"), "video/x-raw,framerate=50/1").run({"NV12", 3840, 2160});
  expect(traffic().allocated_bytes < 1'000'000'000);
}

}  // namespace

void add_agreement_tests(TCase* tests) {
  tcase_add_loop_test(tests, backends_agree, 0, static_cast<int>(subjects().size()));
  tcase_add_test(tests, interpolation_at_4k_stays_under_1_gb);
  tcase_add_test(tests, scratch_memory_stays_within_five_frames_and_16_mb);
}

void add_kernel_tests(TCase* tests) {
  tcase_add_test(tests, the_tour_agrees_and_leaves_out_no_kernel);
}

}  // namespace cudafilters::test

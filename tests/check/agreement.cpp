// What only the real kernels can show: that they agree with the CPU backend, in bounded memory.
#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/kernel_tour.hpp"
#include "tests/check/suites.hpp"

namespace cudafilters::test {
namespace {

/// Filters and conversions sum in another order on each backend, and each has its own logarithm.
/// All else is the same arithmetic.
int tolerance_of(const Subject& subject, const Video& video) {
  if (subject.sets({"cudaresize"})) {
    const auto asks_for = [&](const char* field) {
      return subject.output_caps.find(field) != std::string::npos;
    };
    if (asks_for("format=") || asks_for("colorimetry=")) return 1;
    // A turn or a crop may move subsampled chroma by part of a sample.
    const bool is_subsampled = video.info().finfo->w_sub[GST_VIDEO_COMP_U] > 0;
    const bool resamples = asks_for("width=") || is_subsampled;
    return resamples && !subject.sets({"method=nearest", "method=decimate"}) ? 1 : 0;
  }
  if (subject.sets({"style=fill", "style=pixelate"})) return 0;
  return subject.sets({"cudaconvolve", "cudagauss", "cudadct mode=coefficients", "cudatensor"}) ? 1
                                                                                                : 0;
}

Shots shots_on(const char* backend, const Visit& visit) {
  Fixture fixture(concat(visit.subject.element, " backend=", backend), visit.subject.output_caps);
  return fixture.run(
      visit.video,
      [&](const Video& video, int index) { return visit.supply(fixture, video, index); },
      visit.frames);
}

void expect_agreement(const Visit& visit, const Shots& gpu, const Shots& cpu) {
  const int difference = largest_difference(gpu, cpu);
  expect(difference <= tolerance_of(visit.subject, visit.video),
         concat(visit.subject.element, " on ", visit.video.caps(), " to ",
                visit.subject.output_caps, " differs by ", difference));
}

void expect_agreement(const Visit& visit) {
  expect_agreement(visit, shots_on("cuda", visit), shots_on("cpu", visit));
}

/// Leaves as much of each colour's difference as shows. The last of four components is alpha.
void weigh_differences(Samples& samples, const Samples& others, int top) {
  const std::size_t pixels = others.size() / 4;
  for (std::size_t i = 0; i < 3 * pixels; ++i) {
    samples.at(i) = others[i] + (samples.at(i) - others[i]) * others[3 * pixels + i % pixels] / top;
  }
}

TEST(backends_agree) {
  for (const Video& video : share_of(every_format_and_size(), instance, {.small = 1, .large = 4})) {
    expect_agreement({subjects()[instance], video});
  }
}

TEST(backends_agree_on_what_shows_under_any_alpha) {
  const Subject& subject = subjects()[instance];
  for (const char* format : {"RGBA", "ARGB", "A444_10LE"}) {
    const Visit visit{
        subject, {format, 147, 75}, [](const Fixture&, const Video& video, int index) {
          return make_sheer_frame(video, index);
        }};
    Shots gpu = shots_on("cuda", visit);
    const Shots cpu = shots_on("cpu", visit);
    const bool divides = tolerance_of(subject, visit.video) > 0 &&
                         !subject.sets({"cudadct", "alpha="}) &&
                         subject.output_caps.find("format=") == std::string::npos;
    for (std::size_t i = 0; divides && i < cpu.size(); ++i) {
      weigh_differences(gpu.at(i).samples, cpu[i].samples,
                        (1 << visit.video.info().finfo->depth[0]) - 1);
    }
    expect_agreement(visit, gpu, cpu);
  }
}

TEST(filters_that_need_alignment_give_the_same_bytes_without_it) {
  for (const Subject& subject : {Subject{"cudagauss sigma=30", "video/x-raw"},
                                 {"cudaresize", "video/x-raw,width=272,height=36"}}) {
    for (const char* format : {"NV12", "RGBA"}) {
      const Video video{format, 544, 72};
      expect(shots_on("cuda", {subject, video, misaligned}) == shots_on("cuda", {subject, video}),
             concat(subject.element, " on ", format));
    }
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

TEST(denoising_at_4k_stays_under_2_gb) {
  const Video video{"NV12", 3840, 2160};
  const BufferPtr frame = make_frame(video, 0);
  traffic().reset();
  Fixture fixture(on_backend("cudadenoise preset=best radius=4"));
  fixture.set_input(video.caps());
  for (int i = 0; i < 24; ++i) {
    fixture.push(share(frame.get()));
    fixture.take_outputs();
  }
  // The count includes the pinned side of the frames that it holds, which is the host's memory.
  constexpr std::size_t kHeldFrames = 10;
  const std::size_t on_device = traffic().allocated_bytes - kHeldFrames * video.info().size;
  expect(on_device < 2'000'000'000, concat(on_device));
}

}  // namespace

void add_agreement_tests(TCase* tests) {
  const auto count = static_cast<int>(subjects().size());
  tcase_add_loop_test(tests, backends_agree, 0, count);
  tcase_add_loop_test(tests, backends_agree_on_what_shows_under_any_alpha, 0, count);
  tcase_add_test(tests, filters_that_need_alignment_give_the_same_bytes_without_it);
  tcase_add_test(tests, denoising_at_4k_stays_under_2_gb);
  tcase_add_test(tests, interpolation_at_4k_stays_under_1_gb);
  tcase_add_test(tests, scratch_memory_stays_within_five_frames_and_16_mb);
}

void add_kernel_tests(TCase* tests) {
  tcase_add_test(tests, the_tour_agrees_and_leaves_out_no_kernel);
}

}  // namespace cudafilters::test

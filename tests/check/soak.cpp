// After a warm-up, neither restarts nor frames may add to what the process holds.
#include <malloc.h>

#include <filesystem>
#include <iostream>

#include "core/error.hpp"
#include "tests/check/suites.hpp"
#include "tests/support/pipeline.hpp"

namespace cudafilters::test {
namespace {

struct Holdings {
  static Holdings now() {
    const struct mallinfo2 heap = mallinfo2();
    return {static_cast<std::ptrdiff_t>(heap.uordblks + heap.hblkhd),
            tested_backend() == "cuda" ? static_cast<std::ptrdiff_t>(device_bytes_in_use()) : 0,
            std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
  }

  std::ptrdiff_t heap_bytes;
  std::ptrdiff_t device_bytes;
  std::ptrdiff_t descriptors;
};

void expect_flat(const char* work, const Holdings& before, const Holdings& after) {
  // For frames that are under way. A leak of 400 bytes a restart, or of one a frame, is more.
  constexpr std::ptrdiff_t kHeapSlack = 64 << 10;
  const std::string growth =
      concat(work, " added ", after.heap_bytes - before.heap_bytes, " bytes of heap, ",
             after.device_bytes - before.device_bytes, " of device memory, and ",
             after.descriptors - before.descriptors, " descriptors");
  std::cout << growth << '\n';
  expect(after.heap_bytes <= before.heap_bytes + kHeapSlack &&
             after.device_bytes <= before.device_bytes && after.descriptors == before.descriptors,
         growth);
}

/// All eight elements, with every kind of result. Flow is slow on the CPU, so the element that
/// estimates it gets one frame in ten.
std::string chain() {
  return concat(
      "videotestsrc pattern=ball ! capsfilter name=shape ! ", on_backend("cudainterp preset=fast"),
      " ! video/x-raw,framerate=250/1 ! ",
      on_backend("cudadct attach-plane=true post-messages=true"), " ! ",
      on_backend("cudaresize keep-source=true"), " ! video/x-raw,width=24,height=16 ! ",
      on_backend("cudaconvolve kernel-x=<0.5,0.5>"), " ! ", on_backend("cudaintegral mode=tables"),
      " ! ", on_backend("cudacompare reference=average output=passthrough"), " ! ",
      on_backend("cudalabel mode=mask location=/dev/null"), " ! ",
      on_backend("cudaresize restore=true"), " ! ", on_backend("cudagauss region=meta hold=1"),
      " ! ", on_backend("cudainterp mode=blend scene-threshold=1"),
      " ! video/x-raw,framerate=250/1");
}

/// Plays until `count` frames of that size have come out and been mapped.
void play(const Pipeline& pipeline, const Video& video, int count) {
  gst_util_set_object_arg(G_OBJECT(pipeline.element("shape").get()), "caps", video.caps().c_str());
  pipeline.set_state(GST_STATE_PLAYING);
  while (count > 0) {
    const std::optional<Output> output = pipeline.pull();
    // This empties the bus, as an application would.
    if (!output || pop_complaint(GST_ELEMENT_BUS(pipeline.get()), GST_MESSAGE_ERROR)) break;
    if (output->info.width == video.width && !output->samples().empty()) --count;
  }
  expect(count == 0);
}

GST_START_TEST(restarts_with_new_sizes_hold_no_more) {
  constexpr int kWarmUp = 20;
  constexpr int kCycles = 200;
  const Pipeline pipeline(chain());
  Holdings warm{};
  for (int cycle = 1; cycle <= kWarmUp + kCycles; ++cycle) {
    const int width = 30 + 3 * (cycle % kWarmUp);
    play(pipeline, {"NV12", width, 24}, 2);
    play(pipeline, {"NV12", width + 5, 31}, 2);
    pipeline.set_state(GST_STATE_NULL);
    if (cycle == kWarmUp) warm = Holdings::now();
  }
  expect_flat("200 restarts", warm, Holdings::now());
}
GST_END_TEST

GST_START_TEST(a_long_stream_holds_no_more) {
  const Pipeline pipeline(chain());
  const auto holdings_after = [&](int frames) {
    play(pipeline, {"NV12", 32, 24}, frames);
    pipeline.preroll();
    return Holdings::now();
  };
  const Holdings warm = holdings_after(2000);
  expect_flat("100,000 frames", warm, holdings_after(100'000));
}
GST_END_TEST

}  // namespace

void add_soak_tests(TCase* tests) {
  tcase_add_test(tests, restarts_with_new_sizes_hold_no_more);
  tcase_add_test(tests, a_long_stream_holds_no_more);
}

}  // namespace cudafilters::test

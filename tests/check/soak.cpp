// After a warm-up, neither restarts nor frames may add to what the process holds.
#include <filesystem>
#include <functional>
#include <iostream>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"
#include "tests/support/heap.hpp"
#include "tests/support/pipeline.hpp"

namespace cudafilters::test {
namespace {

/// CUDAFILTERS_SOAK_PERCENT=N takes that share of `count`. A leak must then be larger to show.
int shortened(int count) {
  const char* text = g_getenv("CUDAFILTERS_SOAK_PERCENT");
  const int percent = text != nullptr ? std::stoi(text) : 100;
  expect(percent >= 10 && percent <= 100, "CUDAFILTERS_SOAK_PERCENT runs from 10 to 100.");
  return count * percent / 100;
}

struct Holdings {
  static Holdings now() {
    return {static_cast<std::ptrdiff_t>(heap_bytes_in_use()),
            tested_backend() == "cuda" ? static_cast<std::ptrdiff_t>(device_bytes_in_use()) : 0,
            std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
  }

  std::ptrdiff_t heap_bytes;
  std::ptrdiff_t device_bytes;
  std::ptrdiff_t descriptors;
};

void expect_flat(const std::string& work, const Holdings& before, const Holdings& after) {
  // For caches and messages that come and go. A leak of 400 bytes a restart, or of four a frame, is
  // more.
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

/// All elements, with every kind of result. Flow is slow on the CPU, so the elements that
/// estimate it get one frame in ten.
std::string chain(const std::string& source = "videotestsrc pattern=ball ! capsfilter name=shape") {
  return concat(
      source, " ! ", on_backend("cudadenoise preset=fast radius=1 post-messages=true"), " ! ",
      on_backend("cudainterp preset=fast"), " ! video/x-raw,framerate=250/1 ! ",
      on_backend("cudadct attach-plane=true post-messages=true"), " ! ",
      on_backend("cudaresize keep-source=true"), " ! video/x-raw,width=24,height=16 ! ",
      on_backend("cudaconvolve kernel-x=<0.5,0.5>"), " ! ", on_backend("cudaintegral mode=tables"),
      " ! ", on_backend("cudacompare reference=average output=passthrough"), " ! ",
      on_backend("cudacompare reference=background op=differs combine=or output=passthrough"),
      " ! ", on_backend("cudamorph mode=mask op=close"), " ! ",
      on_backend("cudalabel mode=mask split=1 measure=shape location=/dev/null"), " ! ",
      on_backend("cudaresize restore=true"), " ! ",
      on_backend("boxtracker backfill=1 max-age=1 lines=<<9,0,9,99>>"), " ! ",
      on_backend("cudagauss region=meta hold=1"), " ! ",
      on_backend("cudatensor region=meta width=4 height=4"), " ! ",
      on_backend("cudainterp mode=blend scene-threshold=1"), " ! video/x-raw,framerate=250/1");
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

/// The driver's own figure moves in megabytes, and leaves out pinned memory.
void expect_no_blocks() {
  expect(traffic().live_blocks == 0, concat(traffic().live_blocks.load(), " blocks are left"));
}

void expect_flat_restarts(Pipeline& pipeline, const std::function<void(int turn)>& cycle) {
  constexpr int kWarmUp = 20;
  const auto holdings_after = [&](int cycles) {
    for (int i = 0; i < cycles; ++i) {
      cycle(i % kWarmUp);
      pipeline.set_state(GST_STATE_NULL);
    }
    pipeline.replace_sink();
    expect_no_blocks();
    return Holdings::now();
  };
  const Holdings warm = holdings_after(kWarmUp);
  const int restarts = shortened(200);
  expect_flat(concat(restarts, " restarts"), warm, holdings_after(restarts));
}

TEST(the_chain_has_every_element) {
  for (const Subject& subject : default_subjects()) {
    expect(chain().find(concat("! ", subject.name(), " ")) != std::string::npos,
           concat("Add ", subject.name(), " to chain()."));
  }
}

TEST(restarts_with_new_sizes_hold_no_more) {
  Pipeline pipeline(chain());
  expect_flat_restarts(pipeline, [&](int turn) {
    play(pipeline, {"NV12", 30 + 3 * turn, 24}, 2);
    play(pipeline, {"NV12", 35 + 3 * turn, 31}, 2);
  });
}

/// On the GPU the decoder makes the context. The stream is two frames of FFmpeg's testsrc2 at
/// 64×48, and two at 80×64.
std::string decoding_chain() {
  return chain(concat("filesrc location=tests/check/two_sizes.h264 ! h264parse ! ", h264_decoder(),
                      tested_backend() == "cuda" ? " ! video/x-raw(memory:CUDAMemory)" : ""));
}

void play_both_sizes(const Pipeline& pipeline) {
  const Shots shots = pipeline.play();
  expect(!shots.empty() && shots.front().samples.size() == 64 * 48 * 3 / 2 &&
         shots.back().samples.size() == 80 * 64 * 3 / 2);
}

TEST(restarts_of_a_decoder_hold_no_more) {
  Pipeline pipeline(decoding_chain());
  expect_flat_restarts(pipeline, [&](int /*turn*/) { play_both_sizes(pipeline); });
}

// A pipeline keeps its context over a restart, so only a new one ends the decoder's.
TEST(new_decoders_hold_no_more) {
  const auto holdings_after = [](int pipelines) {
    for (int i = 0; i < pipelines; ++i) play_both_sizes(Pipeline(decoding_chain()));
    return Holdings::now();
  };
  const Holdings warm = holdings_after(5);
  const int count = shortened(20);
  expect_flat(concat(count, " new pipelines"), warm, holdings_after(count));
}

TEST(a_long_stream_holds_no_more) {
  constexpr int kWarmUp = 2000;
  // The CPU takes a minute for the longer run.
  const int measured = shortened(on_real_gpu() ? 100'000 : 20'000);
  const int last = kWarmUp + measured;
  int frames = 0;
  std::vector<Holdings> holdings;
  Pipeline(chain(concat("videotestsrc pattern=ball num-buffers=", last / 10 + 2, " ! ",
                        Video{"NV12", 32, 24}.caps())))
      .play_in_step([&](const Output& output) {
        if (!output.samples().empty()) ++frames;
        if (frames == kWarmUp || frames == last) holdings.push_back(Holdings::now());
      });
  expect(holdings.size() == 2);
  expect_flat(concat(measured, " frames"), holdings.front(), holdings.back());
}

}  // namespace

void add_soak_tests(TCase* tests) {
  tcase_add_checked_fixture(tests, nullptr, expect_no_blocks);
  tcase_add_test(tests, the_chain_has_every_element);
  tcase_add_test(tests, restarts_with_new_sizes_hold_no_more);
  tcase_add_test(tests, a_long_stream_holds_no_more);
}

void add_decoder_soak_tests(TCase* tests) {
  tcase_add_checked_fixture(tests, nullptr, expect_no_blocks);
  tcase_add_test(tests, restarts_of_a_decoder_hold_no_more);
  tcase_add_test(tests, new_decoders_hold_no_more);
}

}  // namespace cudafilters::test

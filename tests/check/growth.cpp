// Ten times the pixels, boxes or tracks may take about ten times the memory: the peak of the heap
// on the CPU, and on a GPU all device and pinned blocks. The benchmarks do the same for time.
#include <oneapi/tbb/global_control.h>

#include "core/util/error.hpp"
#include "tests/check/fixture.hpp"
#include "tests/check/suites.hpp"
#include "tests/support/herd.hpp"

namespace cudafilters::test {
namespace {

/// Pools and vectors round their sizes up.
constexpr std::size_t kMostGrowth = 15;

constexpr int kFrames = 3;

/// The outputs go as they come. Each frame is copied, since an element may change its metas.
std::size_t bytes_for(const Subject& subject, const Video& video,
                      const std::vector<BufferPtr>& frames) {
  // More work would also bring in more threads, each with its own scratch.
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  std::size_t outputs = 0;
  traffic().reset();
  const std::size_t of_heap = most_heap_added_by([&] {
    Fixture fixture = subject.fixture();
    fixture.set_input(video.caps());
    for (const BufferPtr& frame : frames) {
      fixture.push(BufferPtr(gst_buffer_copy_deep(frame.get())));
      outputs += fixture.take_outputs().size();
    }
    fixture.send(gst_event_new_eos());
    outputs += fixture.take_outputs().size();
  });
  expect(outputs >= frames.size() && of_heap >= video.info().size, subject.element);
  return on_real_gpu() ? traffic().allocated_bytes.load() : of_heap;
}

/// A subject that resizes does so by the same ratio at every size.
Subject for_input(Subject subject, const Video& video) {
  const std::string fixed = concat("width=", kResized.width, ",height=", kResized.height);
  if (const std::size_t at = subject.output_caps.find(fixed); at != std::string::npos) {
    subject.output_caps.replace(
        at, fixed.size(), concat("width=", video.width * 3 / 4, ",height=", video.height * 3 / 4));
  }
  return subject;
}

struct Clip {
  Clip(int width, int height) : video{"NV12", width, height} {
    for (int i = 0; i < kFrames; ++i) frames.push_back(make_noisy_frame(video, i));
  }
  explicit Clip(const Herd& herd) : video(herd.video()) {
    for (int i = 0; i < kFrames; ++i) frames.push_back(herd.frame(i));
  }

  [[nodiscard]] std::size_t bytes_in(const Subject& subject) const {
    return bytes_for(for_input(subject, video), video, frames);
  }

  Video video;
  std::vector<BufferPtr> frames;
};

void expect_proportion(const Subject& subject, std::size_t small, const Clip& large,
                       std::size_t excused = 0) {
  const std::size_t bytes = large.bytes_in(subject);
  expect(bytes <= kMostGrowth * small + excused,
         concat(subject.element, " grows from ", small, " to ", bytes, " bytes for ",
                large.video.caps()));
}

TEST(memory_follows_the_width_and_the_height) {
  const Subject& subject = subjects()[instance];
  const std::size_t small = Clip(256, 128).bytes_in(subject);
  expect_proportion(subject, small, Clip(2560, 128));
  expect_proportion(subject, small, Clip(256, 1280));
}

std::vector<Subject> subjects_for_boxes() {
  std::vector<Subject> all = default_subjects();
  for (const char* element :
       {"boxtracker backfill=2 lines=<<0,0,400,400>> location=/dev/null",
        "cudagauss region=meta hold=2", "cudagauss region=meta style=pixelate region-invert=true",
        "cudalabel max-boxes=2000 measure=shape split=1 location=/dev/null",
        "cudatensor region=meta width=8 height=8 max-boxes=2000"}) {
    all.push_back({element, "video/x-raw"});
  }
  return all;
}

/// GStreamer's analytics meta has a byte for each pair of its entries, and each track is two
/// entries.
std::size_t relation_bytes_of(const Subject& subject, const Herd& herd) {
  if (!built_with_analytics() || on_real_gpu()) return 0;
  std::size_t entries = subject.sets({"cudalabel max-boxes"}) ? herd.count() : 0;
  if (subject.sets({"boxtracker"})) entries = 2UL * herd.count();
  const std::size_t frames_at_once = subject.sets({"backfill"}) ? kFrames : 1;
  return frames_at_once * entries * entries;
}

TEST(memory_follows_the_boxes_and_the_tracks) {
  const Subject subject = subjects_for_boxes()[instance];
  constexpr Herd kFew{16, 12};
  constexpr Herd kMany{48, 40};
  static_assert(kMany.columns * kMany.rows == 10 * kFew.columns * kFew.rows);
  expect_proportion(subject, Clip(kFew).bytes_in(subject), Clip(kMany),
                    relation_bytes_of(subject, kMany));
}

}  // namespace

void add_growth_tests(TCase* tests) {
  tcase_add_loop_test(tests, memory_follows_the_width_and_the_height, 0,
                      static_cast<int>(subjects().size()));
  tcase_add_loop_test(tests, memory_follows_the_boxes_and_the_tracks, 0,
                      static_cast<int>(subjects_for_boxes().size()));
}

}  // namespace cudafilters::test

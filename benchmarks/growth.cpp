// Processor time for ten times the boxes and tracks, in a frame that grows with them.
#include <gst/app/gstappsrc.h>
#include <oneapi/tbb/global_control.h>

#include <ctime>
#include <format>
#include <iostream>
#include <stdexcept>

#include "benchmarks/benchmarks.hpp"
#include "core/track/tracker.hpp"
#include "tests/support/herd.hpp"

namespace cudafilters::test {
namespace {

constexpr int kFrames = 40;

struct Work {
  const char* element;
  const char* output = "";
  bool has_boxes = true;  ///< Whether its input has.
};

/// Of all threads together, since more cores would hide more work.
double milliseconds_since(std::clock_t start) {
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// For each input.
double milliseconds_for(const Work& work, const Herd& herd) {
  return median_of_rounds([&] {
    const Pipeline pipeline(std::format(
        "appsrc name=source format=time max-bytes=0 caps={} ! {} backend=cpu ! video/x-raw{}",
        herd.video().caps(), work.element, work.output));
    const ObjectPtr<GstElement> source = pipeline.element("source");
    std::vector<BufferPtr> frames(kFrames);
    for (int i = 0; i < kFrames; ++i) frames[i] = work.has_boxes ? herd.frame(i) : herd.picture(i);

    int outputs = 0;
    guint boxes = 0;
    const std::clock_t start = std::clock();
    for (BufferPtr& frame : frames) {
      gst_app_src_push_buffer(GST_APP_SRC(source.get()), frame.release());
    }
    gst_app_src_end_of_stream(GST_APP_SRC(source.get()));
    // Outputs that waited for a reader would each take fresh pages.
    pipeline.play_in_step([&](const Output& output) {
      ++outputs;
      boxes =
          gst_buffer_get_n_meta(output.buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
    });
    const double time = milliseconds_since(start);
    if (outputs < kFrames || boxes < herd.count() * 0.89) {
      throw std::runtime_error(std::format("{}: frames or boxes are missing.", work.element));
    }
    return time / kFrames;
  });
}

/// The element also writes an analytics meta, which grows with the square of its entries.
double milliseconds_for_tracks_alone(const Herd& herd) {
  std::vector<std::vector<Sighting>> frames(kFrames);
  for (int i = 0; i < kFrames; ++i) {
    for (const Rect box : herd.boxes(i)) frames[i].push_back({0, box, 1});
  }
  const TrackRule rule{{herd.video().width, herd.video().height}, 15, 0, {}};
  return median_of_rounds([&] {
    Tracker tracker;
    const std::clock_t start = std::clock();
    for (const std::vector<Sighting>& sightings : frames) {
      if (std::ssize(tracker.follow(sightings, 0, rule).boxes) != herd.count()) {
        throw std::runtime_error("A track was lost or doubled.");
      }
    }
    return milliseconds_since(start) / kFrames;
  });
}

void print_row(const std::string& name, const std::function<double(const Herd&)>& time) {
  const double few = time({16, 12});
  const double square = time({48, 40});
  const double tall = time({16, 120});
  std::cout << std::format("| {} | {:.2f} | {:.2f} | {:.1f}× | {:.2f} | {:.1f}× |\n", name, few,
                           square, square / few, tall, tall / few);
}

}  // namespace

void time_growth() {
  // Only a large frame would wake more threads, which then spin while the metas are written.
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  std::cout << "| For each input | 192 boxes, ms | 1,920 in a square, ms | Ratio | "
               "1,920 in a tall frame, ms | Ratio |\n|---|--:|--:|--:|--:|--:|\n";
  print_row("Tracking, without metas", milliseconds_for_tracks_alone);
  for (const Work& work : {Work{"boxtracker"},
                           {"cudalabel backend=cpu ! boxtracker", "", false},
                           {"cudagauss region=meta"},
                           {"cudagauss region=meta hold=5"},
                           {"cudainterp mode=blend scene-threshold=1", ",framerate=50/1"},
                           {"cudalabel max-boxes=2000"},
                           {"cudaresize video-direction=90r"},
                           {"cudatensor region=meta width=8 height=8 max-boxes=2000"}}) {
    print_row(std::format("`{}`", work.element),
              [&](const Herd& herd) { return milliseconds_for(work, herd); });
  }
  std::cout << '\n';
}

}  // namespace cudafilters::test

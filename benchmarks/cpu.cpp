// The CPU backend beside its peers, with the same number of threads.
#include <gst/app/gstappsrc.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>

#include <chrono>
#include <cmath>
#include <format>
#include <iostream>
#include <set>
#include <stdexcept>

#include "benchmarks/benchmarks.hpp"
#include "tests/support/pipeline.hpp"

namespace cudafilters::test {
namespace {

/// More bytes than any cache of a core holds.
constexpr int kPictures = 8;

/// A filter by its definition, which shrinks both axes by a whole factor.
struct Definition {
  int factor;
  int radius;
  std::function<double(double distance)> weight;

  /// One sample of the first component.
  [[nodiscard]] double at(const Samples& input, int width, int x, int y) const {
    const double centre = (factor - 1) / 2.0;
    double sum = 0;
    double total = 0;
    for (int j = -radius; j <= radius; ++j) {
      for (int i = -radius; i <= radius; ++i) {
        const double both = weight(std::abs(i - centre)) * weight(std::abs(j - centre));
        sum += both * input[(y * factor + j) * width + x * factor + i];
        total += both;
      }
    }
    return sum / total;
  }
};

using Points = std::vector<std::pair<int, int>>;

/// Well within a frame of 1080p.
Points diagonal() {
  Points points;
  for (int y = 150; y < 930; ++y) points.emplace_back(3 * y / 2, y);
  return points;
}

struct Run {
  std::string elements;
  Video video;
  int frames_per_round;
  double tolerance;
  Points checked = diagonal();
};

/// Milliseconds for each frame.
double time_run(const Run& run, const Definition& definition) {
  std::vector<BufferPtr> frames(kPictures);
  for (int i = 0; i < kPictures; ++i) frames[i] = make_opaque_frame(run.video, i);
  const Pipeline pipeline(
      std::format("appsrc name=source format=time caps={} ! {}", run.video.caps(), run.elements));
  const ObjectPtr<GstElement> source = pipeline.element("source");
  pipeline.set_state(GST_STATE_PLAYING);
  const auto filter = [&](int index) {
    gst_app_src_push_buffer(GST_APP_SRC(source.get()),
                            share(frames[index % kPictures].get()).release());
    std::optional<Output> output = pipeline.pull();
    if (!output) throw std::runtime_error("A frame is missing.");
    return std::move(*output);
  };

  int next = 0;
  const double time = median_of_rounds([&] {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < run.frames_per_round; ++i) filter(next++);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
               .count() /
           run.frames_per_round;
  });

  const Samples input = samples_of(frames[0].get(), run.video.info());
  const Samples output = filter(0).samples();
  const int width = run.video.width / definition.factor;
  for (const auto& [x, y] : run.checked) {
    if (std::abs(output.at(y * width + x) - definition.at(input, run.video.width, x, y)) >
        run.tolerance) {
      throw std::runtime_error(run.elements + ": a frame is wrong.");
    }
  }
  return time;
}

void compare(const std::string& work, int threads, const Definition& definition, const Run& ours,
             const Run& peer) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  const double our_time = time_run(ours, definition);
  const double peer_time = time_run(peer, definition);
  std::cout << std::format("| {} | {} | {:.1f} | {:.1f} | {:.1f}× |\n", work, threads, our_time,
                           peer_time, peer_time / our_time);
}

Definition gaussian(double sigma) {
  return {1, static_cast<int>(5 * sigma), [sigma](double distance) {
            return std::exp(-0.5 * distance * distance / (sigma * sigma));
          }};
}

void compare_blur(double sigma) {
  // The stock element takes only AYUV, and cuts its kernel at 2.5 sigma.
  compare(std::format("Blur, 1080p, sigma {}", sigma), 1, gaussian(sigma),
          {std::format("cudagauss backend=cpu sigma={}", sigma), {"RGBA", 1920, 1080}, 16, 1},
          {std::format("gaussianblur sigma={}", sigma), {"AYUV", 1920, 1080}, 1, 2});
}

void compare_resize(int threads) {
  const Definition catmull_rom{2, 4, [](double distance) {
                                 const double x = std::min(distance / 2, 2.0);
                                 return x < 1 ? 1.5 * x * x * x - 2.5 * x * x + 1
                                              : -0.5 * (x - 1) * (x - 2) * (x - 2);
                               }};
  const Video video{"NV12", 3840, 2160};
  const std::string size = " ! video/x-raw,width=1920,height=1080";
  compare("Bicubic resize, 4K NV12 to 1080p", threads, catmull_rom,
          {"cudaresize backend=cpu" + size, video, 32, 1},
          {std::format("videoscale method=catrom n-threads={}{}", threads, size), video, 32, 3});
}

void compare_boxes(const char* format) {
  const Video video{format, 3840, 2160};
  std::string rects;
  Points centres;
  for (int i = 0; i < 10; ++i) {
    const int x = 101 + 350 * i;
    const int y = 77 + 190 * i;
    rects += std::format("{}<{},{},200,200>", i > 0 ? "," : "", x, y);
    centres.emplace_back(x + 100, y + 100);
  }
  compare(std::format("Ten boxes of 200×200, 4K {}, sigma 25", format), 1, gaussian(25),
          {"cudagauss backend=cpu region=rects rects=<" + rects + ">", video, 16, 1, centres},
          {"cudagauss backend=cpu sigma=25", video, 16, 1});
}

}  // namespace

void time_cpu() {
  std::cout << "| CPU | Threads | Ours, ms | Peer, ms | Speed against it |\n"
               "|---|--:|--:|--:|--:|\n";
  for (const double sigma : {2.0, 20.0}) compare_blur(sigma);
  for (const int threads : std::set{1, tbb::info::default_concurrency()}) compare_resize(threads);
  for (const char* format : {"RGBA", "NV12"}) compare_boxes(format);
  std::cout << '\n';
}

}  // namespace cudafilters::test

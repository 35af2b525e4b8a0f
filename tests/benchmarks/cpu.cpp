// The CPU backend on one thread beside the stock element, on 1080p frames of four channels.
#include <gst/app/gstappsrc.h>
#include <oneapi/tbb/global_control.h>

#include <chrono>
#include <cmath>
#include <format>
#include <iostream>
#include <stdexcept>

#include "tests/benchmarks/benchmarks.hpp"
#include "tests/support/pipeline.hpp"

namespace cudafilters::test {
namespace {

constexpr int kWidth = 1920;
constexpr int kHeight = 1080;

/// More bytes than any cache of a core holds.
constexpr int kPictures = 8;

/// The Gaussian at one sample of the first component, straight from its definition.
double blurred_at(const Samples& samples, int x, int y, double sigma) {
  const auto radius = static_cast<int>(5 * sigma);
  double sum = 0;
  double total = 0;
  for (int j = -radius; j <= radius; ++j) {
    for (int i = -radius; i <= radius; ++i) {
      const double weight = std::exp(-0.5 * (i * i + j * j) / (sigma * sigma));
      sum += weight * samples[(y + j) * kWidth + x + i];
      total += weight;
    }
  }
  return sum / total;
}

/// Milliseconds for each frame.
double time_blur(const std::string& element, const char* format, double sigma, int frames_per_round,
                 double tolerance) {
  const Video video{format, kWidth, kHeight};
  std::vector<BufferPtr> frames(kPictures);
  for (int i = 0; i < kPictures; ++i) frames[i] = make_frame(video, i);
  const Pipeline pipeline(std::format("appsrc name=source format=time caps={} ! {} sigma={}",
                                      video.caps(), element, sigma));
  const ObjectPtr<GstElement> source = pipeline.element("source");
  pipeline.set_state(GST_STATE_PLAYING);
  const auto blur = [&](int index) {
    gst_app_src_push_buffer(GST_APP_SRC(source.get()),
                            share(frames[index % kPictures].get()).release());
    std::optional<Output> output = pipeline.pull();
    if (!output) throw std::runtime_error("A frame is missing.");
    return std::move(*output);
  };

  int next = 0;
  const double time = median_of_rounds([&] {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < frames_per_round; ++i) blur(next++);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
               .count() /
           frames_per_round;
  });

  const Samples input = samples_of(frames[0].get(), video.info());
  const Samples output = blur(0).samples();
  for (int y = 150; y < kHeight - 150; ++y) {
    if (std::abs(output[y * kWidth + 3 * y / 2] - blurred_at(input, 3 * y / 2, y, sigma)) >
        tolerance) {
      throw std::runtime_error(element + ": a frame is wrong.");
    }
  }
  return time;
}

}  // namespace

void time_cpu(std::string_view wanted) {
  if (!wanted.empty() && wanted != "CPU") return;
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  std::cout << "| CPU, 1080p | `cudagauss`, ms | `gaussianblur`, ms | Speed against it "
               "|\n|---|--:|--:|--:|\n";
  for (const double sigma : {2.0, 20.0}) {
    const double ours = time_blur("cudagauss backend=cpu", "RGBA", sigma, 2 * kPictures, 1);
    // It takes only AYUV, and cuts its kernel at 2.5 sigma.
    const double stock = time_blur("gaussianblur", "AYUV", sigma, 1, 2);
    std::cout << std::format("| Sigma {} | {:.1f} | {:.0f} | {:.0f}× |\n", sigma, ours, stock,
                             stock / ours);
  }
  std::cout << '\n';
}

}  // namespace cudafilters::test

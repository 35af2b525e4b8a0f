// cudaresize in a pipeline, beside the stock elements that it replaces.
#include <gst/app/gstappsink.h>
#include <gst/app/gstappsrc.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>

#include <chrono>
#include <cmath>
#include <format>
#include <iostream>
#include <numeric>
#include <set>
#include <vector>

#include "benchmarks/benchmarks.hpp"

namespace cudafilters::test {
namespace {

/// More bytes than the caches hold.
constexpr int kPictures = 16;

struct Task {
  Video from;
  Video to;
};

std::vector<Task> tasks(int width, int height) {
  const auto large = [&](const char* format) { return Video{format, width, height}; };
  const auto small = [&](const char* format) { return Video{format, width / 2, height / 2}; };
  return {{large("NV12"), large("RGB")},  {large("RGB"), large("NV12")},
          {large("I420"), large("BGRA")}, {large("BGRA"), large("I420")},
          {large("NV12"), large("I420")}, {large("P010_10LE"), large("NV12")},
          {large("YUY2"), large("NV12")}, {large("NV12"), small("RGB")},
          {large("BGRA"), small("NV12")}, {small("NV12"), large("BGRA")}};
}

std::string name_of(const Task& task) {
  return std::format("{}p {} to {}p {}", task.from.height, task.from.format, task.to.height,
                     task.to.format);
}

struct Result {
  double microseconds;
  Samples first;
};

/// `memory` is empty, or the caps feature of the GPU's, to which the frames are uploaded first.
Result run(const std::string& element, const Task& task, const std::string& memory,
           int frames_per_round) {
  const auto caps = [&](const Video& video) {
    return video.caps().insert(std::string_view("video/x-raw").size(), memory);
  };
  const Pipeline pipeline(
      std::format("appsrc name=pictures format=time caps={} ! {} ! {} ! appsink name=uploaded "
                  "async=false sync=false "
                  "appsrc name=source format=time max-bytes=0 caps=\"{}\" ! {} ! {}",
                  task.from.caps(), memory.empty() ? "identity" : "cudaupload", caps(task.from),
                  caps(task.from), element, caps(task.to)));
  g_object_set(pipeline.element("sink").get(), "async", FALSE, nullptr);
  pipeline.set_state(GST_STATE_PLAYING);
  std::vector<MiniObjectPtr<GstSample>> frames;
  for (int i = 0; i < kPictures; ++i) {
    gst_app_src_push_buffer(GST_APP_SRC(pipeline.element("pictures").get()),
                            make_opaque_frame(task.from, i).release());
    frames.emplace_back(gst_app_sink_pull_sample(GST_APP_SINK(pipeline.element("uploaded").get())));
  }

  const ObjectPtr<GstElement> source = pipeline.element("source");
  const auto play = [&](int count) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; ++i) {
      gst_app_src_push_buffer(GST_APP_SRC(source.get()),
                              share(gst_sample_get_buffer(frames[i % kPictures].get())).release());
    }
    for (int i = 1; i < count; ++i) static_cast<void>(pipeline.pull());
    pull_and_map(pipeline);
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  };
  // The difference leaves out the download that ends a round.
  const double time =
      median_of_rounds([&] { return (play(frames_per_round + 1) - play(1)) / frames_per_round; });
  gst_app_src_push_buffer(GST_APP_SRC(source.get()),
                          share(gst_sample_get_buffer(frames[0].get())).release());
  return {time, pull_and_map(pipeline).samples()};
}

/// The peers have other filters, so the two pictures agree only on the whole.
void compare(const std::string& name, const Result& ours, const Result& theirs) {
  constexpr double kMostMeanDifference = 12;
  const double difference =
      std::transform_reduce(ours.first.begin(), ours.first.end(), theirs.first.begin(), 0.0,
                            std::plus(), [](int a, int b) { return std::abs(a - b); });
  if (difference > kMostMeanDifference * static_cast<double>(ours.first.size())) {
    throw std::runtime_error(name + ": the frames differ.");
  }
  std::cout << std::format("| {} | {:.0f} | {:.0f} | {:.2f}× |\n", name, ours.microseconds,
                           theirs.microseconds, theirs.microseconds / ours.microseconds);
}

}  // namespace

void time_cpu_conversions() {
  std::cout << "| Conversion | Threads | Ours, µs | videoconvertscale, µs | Speed against it "
               "|\n|---|--:|--:|--:|--:|\n";
  for (const int threads : std::set{1, tbb::info::default_concurrency()}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    for (const Task& task : tasks(1920, 1080)) {
      compare(std::format("{} | {}", name_of(task), threads),
              run("cudaresize backend=cpu", task, "", 32),
              run(std::format("videoconvertscale n-threads={}", threads), task, "", 32));
    }
  }
  std::cout << '\n';
}

void time_gpu_conversions() {
  std::cout << "| Conversion in CUDA memory | Ours, µs | cudaconvertscale, µs | Speed against it "
               "|\n|---|--:|--:|--:|\n";
  for (const Task& task : tasks(3840, 2160)) {
    // The stock element lacks it.
    if (task.from.format == "YUY2") continue;
    const auto on_gpu = [&](const char* element) {
      return run(element, task, "(memory:CUDAMemory)", 400);
    };
    compare(name_of(task), on_gpu("cudaresize backend=cuda"), on_gpu("cudaconvertscale"));
  }
  std::cout << '\n';
}

}  // namespace cudafilters::test

// 32 pipelines of 1080p in one process, from system memory to system memory.
#include <gst/app/gstappsrc.h>

#include <chrono>
#include <format>
#include <future>
#include <iostream>
#include <list>
#include <span>
#include <stdexcept>

#include "benchmarks/benchmarks.hpp"
#include "tests/support/pipeline.hpp"

namespace cudafilters::test {
namespace {

constexpr int kPipelines = 32;
constexpr int kPictures = 8;

Video video() { return {"NV12", 1920, 1080}; }

/// Each element four times, with other settings.
std::string work_of(int index, std::string_view backend) {
  const int turn = 1 + index / 8;
  const std::array elements{
      std::format("cudagauss backend={} sigma={}", backend, turn * turn),
      std::format("cudaconvolve backend={} kernel-x=<-1,0,1> multiplier={}", backend, turn),
      std::format("cudaresize backend={} ! video/x-raw,width={},height={}", backend, 320 * turn,
                  180 * turn),
      std::format("cudadct backend={} quality={}", backend, 20 * turn),
      std::format("cudacompare backend={} reference=average op=differs tolerance={}", backend,
                  5 * turn),
      std::format("cudaintegral backend={} mode=stddev window={}", backend, 8 * turn + 1),
      std::format("cudalabel backend={} output=overlay min-area={}", backend, 10 * turn),
      std::format("cudainterp backend={} preset=fast ! video/x-raw,framerate={}/1", backend,
                  kFrameRate + 5 * turn)};
  return elements.at(index % elements.size());
}

std::size_t digest_of(const Output& output) {
  const auto digest = [](const auto& values) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()});
  };
  const Shot shot(output);
  return digest(shot.samples) ^ digest(shot.regions);
}

class Camera {
 public:
  Camera(const std::string& work, const std::vector<BufferPtr>& pictures)
      : pipeline_(std::format("appsrc name=source format=time caps={} ! {}", video().caps(), work)),
        pictures_(&pictures) {
    pipeline_.set_state(GST_STATE_PLAYING);
  }

  /// Maps every output. The last input stays under way, since cudainterp holds it back.
  void film(int frames, bool checks) {
    for (int i = 0; i < frames; ++i, ++next_) {
      GstBuffer* frame = gst_buffer_copy(pictures_->at(next_ % kPictures).get());
      frame->pts = next_ * kFrameTime;
      gst_app_src_push_buffer(GST_APP_SRC(pipeline_.element("source").get()), frame);
      while (shown_until_ < next_ * kFrameTime) {
        const Output output = pull_and_map(pipeline_);
        shown_until_ = output.buffer->pts + output.buffer->duration;
        if (checks) digests_.push_back(digest_of(output));
      }
    }
  }

  [[nodiscard]] const std::vector<std::size_t>& digests() const { return digests_; }
  [[nodiscard]] int frames_filmed() const { return next_; }

 private:
  Pipeline pipeline_;
  const std::vector<BufferPtr>* pictures_;
  GstClockTime shown_until_ = 0;
  std::vector<std::size_t> digests_;  ///< Of the outputs that were checked.
  int next_ = 0;
};

/// Of all inputs together.
double frames_per_second(std::string_view backend, int frames_per_round) {
  std::vector<BufferPtr> pictures(kPictures);
  for (int i = 0; i < kPictures; ++i) pictures[i] = make_opaque_frame(video(), i);
  std::list<Camera> cameras;
  for (int i = 0; i < kPipelines; ++i) cameras.emplace_back(work_of(i, backend), pictures);

  const auto film_together = [&](bool checks) {
    std::vector<std::future<void>> running;
    running.reserve(kPipelines);
    for (Camera& camera : cameras) {
      running.push_back(
          std::async(std::launch::async, &Camera::film, &camera, frames_per_round, checks));
    }
    for (std::future<void>& run : running) run.get();
  };
  const double rate = median_of_rounds([&] {
    const auto start = std::chrono::steady_clock::now();
    film_together(false);
    return kPipelines * frames_per_round /
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });

  // Reading every sample would take longer than the work, so it has a round of its own.
  film_together(true);
  for (int i = 0; const Camera& camera : cameras) {
    const std::string work = work_of(i++, backend);
    Camera alone(work, pictures);
    alone.film(camera.frames_filmed() - frames_per_round, false);
    alone.film(frames_per_round, true);
    if (alone.digests() != camera.digests()) {
      throw std::runtime_error(work + ": a frame differs from that of a run alone.");
    }
  }
  return rate;
}

}  // namespace

void time_crowd() {
  std::cout << "| 32 pipelines, 1080p NV12 | Frames/s in all |\n|---|--:|\n";
  std::cout << std::format("| CPU | {:.0f} |\n", frames_per_second("cpu", kPictures));
  std::cout << std::format("| CUDA | {:.0f} |\n\n", frames_per_second("cuda", 8 * kPictures));
}

}  // namespace cudafilters::test

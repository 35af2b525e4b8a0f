// Chains of elements on frames that are on the GPU already, in many streams at once.
#include <gst/app/gstappsrc.h>
#include <gst/base/gstbasetransform.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <format>
#include <future>
#include <iostream>
#include <list>
#include <numeric>
#include <semaphore>
#include <span>
#include <stdexcept>
#include <vector>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/gpu.hpp"
#include "cuda/runtime/error.hpp"

namespace cudafilters::test {
namespace {

constexpr Size kHd{1920, 1080};
constexpr const char* kMotion =
    "cudagauss ! cudacompare reference=average output=passthrough ! cudalabel mode=mask";
constexpr const char* kCounting =
    "cudacompare reference=background op=differs output=passthrough"
    " ! cudamorph mode=mask op=open radius=2 ! cudamorph mode=mask op=close radius=10"
    " ! cudalabel mode=mask min-area=3000 ! boxtracker lines=<<0,540,1920,540>>";
constexpr const char* kFourBlurs = "cudagauss ! cudagauss ! cudagauss ! cudagauss";

struct Chain {
  const char* name;
  std::string elements;
  Video from{"NV12", kHd.width, kHd.height};
  Video to = from;

  /// For a stock element, ours that does nearly the same.
  const char* counterpart = nullptr;
};

/// Microseconds.
struct Cost {
  double wall;
  double processor;
};

class Stopwatch {
 public:
  [[nodiscard]] Cost elapsed() const {
    return {std::chrono::duration<double, std::micro>(Clock::now() - wall_).count(),
            1e6 * static_cast<double>(std::clock() - processor_) / CLOCKS_PER_SEC};
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point wall_ = Clock::now();
  std::clock_t processor_ = std::clock();
};

/// For each of `frames` frames that the long run has more than the short one.
Cost median_cost(int frames, const std::function<Cost(bool is_long)>& run) {
  const auto [wall, processor] = medians_of_rounds([&] {
    const Cost more = run(true);
    const Cost less = run(false);
    return std::pair(more.wall - less.wall, more.processor - less.processor);
  });
  return {wall / frames, processor / frames};
}

std::string in_cuda_memory(const Video& video) {
  return video.caps().insert(std::string_view("video/x-raw").size(), "(memory:CUDAMemory)");
}

/// Eight white squares that move over a still scene.
std::vector<BufferPtr> draw_pictures(const Video& video, int count) {
  constexpr int kSide = 90;
  const BufferPtr scene = make_frame(video, 0);
  std::vector<BufferPtr> pictures;
  for (int i = 0; i < count; ++i) {
    GstBuffer* picture = pictures.emplace_back(gst_buffer_copy_deep(scene.get())).get();
    picture->pts = i * kFrameTime;
    for (int row = 0; row < 8 * kSide; ++row) {
      const int square = row / kSide;
      gst_buffer_memset(picture, (row + 30 * square) * video.width + 100 * square + 9 * i, 235,
                        kSide);
    }
  }
  return pictures;
}

/// Uploads a few pictures, and then sends them through its chain again and again.
class Camera {
 public:
  Camera(const Pipeline& pipeline, int index)
      : source_(pipeline.element(std::format("source{}", index).c_str())),
        tap_(pad_of(pipeline, std::format("tap{}", index))),
        chain_(gst_pad_get_peer(tap_.get())),
        end_(pad_of(pipeline, std::format("end{}", index))) {
    divert_frames(tap_.get(), [this](Output frame) {
      uploaded_.push_back(std::move(frame.buffer));
      uploads_.release();
    });
    gst_pad_add_probe(end_.get(), GST_PAD_PROBE_TYPE_BUFFER, keep_last, &last_, nullptr);
  }

  void upload(std::span<const BufferPtr> pictures) {
    for (const BufferPtr& picture : pictures) {
      gst_app_src_push_buffer(GST_APP_SRC(source_.get()), share(picture.get()).release());
      if (!uploads_.try_acquire_for(std::chrono::minutes(1))) {
        throw std::runtime_error("A picture was not uploaded.");
      }
    }
  }

  /// Waits for the last frame, by a map.
  void film(int frames) {
    for (int i = 0; i < frames; ++i, ++next_) {
      GstBuffer* frame = gst_buffer_copy(uploaded_[next_ % uploaded_.size()].get());
      frame->pts = next_ * kFrameTime;
      if (gst_pad_chain(chain_.get(), frame) != GST_FLOW_OK) {
        throw std::runtime_error("A frame was refused.");
      }
    }
    guint8 first = 0;
    gst_buffer_extract(last_.get(), 0, &first, 1);
  }

  [[nodiscard]] Shot last_shot() const {
    return Shot({last_.get(), CapsPtr(gst_pad_get_current_caps(end_.get())).get()});
  }

 private:
  static ObjectPtr<GstPad> pad_of(const Pipeline& pipeline, const std::string& element) {
    return ObjectPtr<GstPad>(
        gst_element_get_static_pad(pipeline.element(element.c_str()).get(), "src"));
  }

  static GstPadProbeReturn keep_last(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer last) {
    static_cast<BufferPtr*>(last)->reset(GST_PAD_PROBE_INFO_BUFFER(info));
    return GST_PAD_PROBE_HANDLED;
  }

  ObjectPtr<GstElement> source_;
  ObjectPtr<GstPad> tap_;
  ObjectPtr<GstPad> chain_;
  ObjectPtr<GstPad> end_;
  std::vector<BufferPtr> uploaded_;
  std::counting_semaphore<> uploads_{0};
  BufferPtr last_;
  std::size_t next_ = 0;
};

/// The last of the frames that the CPU backend makes of `pictures`.
Shot shot_on_cpu(const Chain& chain, std::span<const BufferPtr> pictures) {
  std::string elements = (chain.counterpart != nullptr ? chain.counterpart : chain.elements) + " !";
  for (std::size_t at = 0; (at = elements.find('!', at)) != std::string::npos; at += 13) {
    elements.insert(at, "backend=cpu ");
  }
  const Pipeline pipeline(std::format("appsrc name=source format=time caps={} ! {} {}",
                                      chain.from.caps(), elements, chain.to.caps()));
  const ObjectPtr<GstElement> source = pipeline.element("source");
  pipeline.set_state(GST_STATE_PLAYING);
  for (const BufferPtr& picture : pictures) {
    gst_app_src_push_buffer(GST_APP_SRC(source.get()), share(picture.get()).release());
  }
  gst_app_src_end_of_stream(GST_APP_SRC(source.get()));
  return pipeline.play().back();
}

void check(const Chain& chain, const Shot& shot, const Shot& expected) {
  // Each element may add a level. The stock ones have other filters, and agree only on the whole.
  const auto levels = 1 + std::ranges::count(chain.elements, '!');
  const auto mean_difference = [&] {
    return std::transform_reduce(shot.samples.begin(), shot.samples.end(), expected.samples.begin(),
                                 0.0, std::plus(), [](int a, int b) { return std::abs(a - b); }) /
           static_cast<double>(shot.samples.size());
  };
  const bool agrees = chain.counterpart != nullptr
                          ? mean_difference() < 12
                          : largest_difference(shot.samples, expected.samples) <= levels;
  if (!agrees || shot.regions.empty() != expected.regions.empty()) {
    throw std::runtime_error(std::format("{}: a frame is wrong.", chain.name));
  }
}

/// What all contexts have taken.
double device_megabytes(const Gpu& gpu) {
  const DeviceScope scope(*gpu.queues.device, "memory");
  std::size_t free = 0;
  std::size_t total = 0;
  cuda::check(cudaMemGetInfo(&free, &total), "measure the memory");
  return static_cast<double>(total - free) / 1e6;
}

/// The last branch is left open.
std::string branches(int count, const std::function<std::string(int)>& branch) {
  std::string text = branch(0);
  for (int i = 1; i < count; ++i) text += " ! fakesink async=false " + branch(i);
  return text;
}

void time_chain(const Gpu& gpu, const Chain& chain, int streams) {
  constexpr int kChecked = 4;
  constexpr int kFramesPerRound = 6400;

  // Together they are some four times the size of the cache.
  const int count = std::max<int>(200'000'000 / chain.from.info().size / streams, kChecked);
  const std::vector<BufferPtr> pictures = draw_pictures(chain.from, count);
  const double megabytes = device_megabytes(gpu);
  std::list<Camera> cameras;
  const Pipeline pipeline(branches(streams, [&](int i) {
    return std::format(
        "appsrc name=source{0} format=time caps={1} ! cudaupload ! capsfilter name=tap{0} "
        "caps=\"{2}\" ! {3} ! capsfilter name=end{0} caps=\"{4}\"",
        i, chain.from.caps(), in_cuda_memory(chain.from), chain.elements, in_cuda_memory(chain.to));
  }));
  g_object_set(pipeline.element("sink").get(), "async", FALSE, nullptr);
  for (int i = 0; i < streams; ++i) cameras.emplace_back(pipeline, i);
  pipeline.set_state(GST_STATE_PLAYING);

  const auto together = [&](const std::function<void(Camera&)>& work) {
    const Stopwatch watch;
    std::vector<std::future<void>> running;
    running.reserve(streams);
    for (Camera& camera : cameras) {
      running.push_back(std::async(std::launch::async, work, std::ref(camera)));
    }
    for (std::future<void>& run : running) run.get();
    return watch.elapsed();
  };
  together([&](Camera& camera) {
    camera.upload(pictures);
    camera.film(kChecked);
  });
  check(chain, cameras.front().last_shot(),
        shot_on_cpu(chain, std::span(pictures).first(kChecked)));
  const int frames = (streams == 1 ? kFramesPerRound / 4 : kFramesPerRound) / streams;
  const Cost cost = median_cost(frames * streams, [&](bool is_long) {
    return together([&](Camera& camera) { camera.film(is_long ? frames + 2 : 2); });
  });
  if (const Shot first = cameras.front().last_shot(); cameras.back().last_shot() != first) {
    throw std::runtime_error(std::format("{}: two streams differ.", chain.name));
  }
  std::cout << std::format(" {:.1f} / {:.1f} |", cost.wall, cost.processor);
  if (streams == 64) {
    std::cout << std::format(" {:.0f} |", (device_megabytes(gpu) - megabytes) / streams);
  }
}

/// From the frame at which all decoders are running to the end of the clip.
Cost time_decoding(const char* clip, const std::string& elements, int streams) {
  const Pipeline pipeline(branches(streams, [&](int i) {
    return std::format(
        "filesrc location=\"{}\" ! parsebin ! nvh264dec ! {} ! capsfilter name=end{} "
        "caps=\"video/x-raw(memory:CUDAMemory)\"",
        clip, elements, i);
  }));
  constexpr int kWarmUp = 30;
  std::atomic<int> frames = 0;
  std::optional<Stopwatch> watch;
  for (int i = 0; i < streams; ++i) {
    const ObjectPtr<GstElement> end = pipeline.element(std::format("end{}", i).c_str());
    divert_frames(GST_BASE_TRANSFORM_SRC_PAD(end.get()), [&](const Output& /*frame*/) {
      if (++frames == kWarmUp * streams) watch.emplace();
    });
  }
  pipeline.set_state(GST_STATE_PLAYING);
  const MiniObjectPtr<GstMessage> end(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), GST_CLOCK_TIME_NONE,
                                 combine(GST_MESSAGE_EOS, GST_MESSAGE_ERROR)));
  if (end->type != GST_MESSAGE_EOS || !watch || frames % streams != 0) {
    throw std::runtime_error(std::format("{} does not play to its end.", clip));
  }
  const Cost all = watch->elapsed();
  const int timed = frames - kWarmUp * streams;
  return {all.wall / timed, all.processor / timed};
}

}  // namespace

void time_streams() {
  const Gpu gpu;
  const Video hd{"NV12", kHd.width, kHd.height};
  const Video half{"NV12", kHd.width / 2, kHd.height / 2};
  std::cout << "| 1080p NV12, µs of wall / processor time | 1 stream | 16 streams | 64 streams | "
               "MB for each of 64 |\n|---|--:|--:|--:|--:|\n";
  for (const Chain& chain :
       {Chain{"`cudascale` to half size", "cudascale", hd, half, "cudaresize"},
        {"`cudaconvertscale` to half size", "cudaconvertscale", hd, half, "cudaresize"},
        {"`cudaresize` to half size", "cudaresize", hd, half},
        {"`cudagauss`", "cudagauss"},
        {"`cudadct`", "cudadct"},
        {"`cudacompare`", "cudacompare output=passthrough"},
        {"The same with `reference=otsu`", "cudacompare output=passthrough reference=otsu"},
        {"Four `cudagauss`", kFourBlurs},
        {"Motion", kMotion},
        {"Counting", kCounting}}) {
    std::cout << "| " << chain.name << " |";
    for (const int streams : {1, 16, 64}) time_chain(gpu, chain, streams);
    std::cout << '\n';
  }
  std::cout << "| Four `cudagauss` at 4K |";
  time_chain(gpu, {"4K", kFourBlurs, {"NV12", 3840, 2160}}, 1);
  std::cout << " | | |\n\n";
}

void time_decoders() {
  const char* clip = g_getenv("CUDAFILTERS_H264_CLIP");
  if (clip == nullptr) {
    std::cerr << "The decoders are skipped: set CUDAFILTERS_H264_CLIP.\n";
    return;
  }
  std::cout << "| Behind `nvh264dec`, µs of wall / processor time | 1 stream | 14 streams "
               "|\n|---|--:|--:|\n";
  for (const auto& [name, elements] : {std::pair{"Nothing", "identity"}, {"Motion", kMotion}}) {
    std::cout << "| " << name << " |";
    for (const int streams : {1, 14}) {
      const Cost cost = time_decoding(clip, elements, streams);
      std::cout << std::format(" {:.0f} / {:.0f} |", cost.wall, cost.processor);
    }
    std::cout << '\n';
  }
  std::cout << '\n';
}

}  // namespace cudafilters::test

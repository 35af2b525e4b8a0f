// 4K RGBA from system memory to system memory, beside the stock elements and the bus itself.
#include <gst/app/gstappsrc.h>

#include <chrono>
#include <format>
#include <iostream>
#include <map>
#include <stdexcept>
#include <thread>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/gpu.hpp"
#include "tests/support/pipeline.hpp"

namespace cudafilters::test {
namespace {

constexpr int kPictures = 8;
constexpr int kFramesPerRound = 96;

Video video() { return {"RGBA", 3840, 2160}; }

double frames_per_second(const std::function<void()>& round) {
  return median_of_rounds([&] {
    const auto start = std::chrono::steady_clock::now();
    round();
    return kFramesPerRound /
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
}

double two_way_copy_rate() {
  const Gpu gpu;
  const std::size_t bytes = video().info().size;
  const FrameRing frames(gpu, video());
  std::vector<Block> pinned(2L * kPictures);
  for (Block& block : pinned) block = gpu.queues.device->allocate(Side::Host, bytes);
  return frames_per_second([&] {
    for (int i = 0; i < kFramesPerRound; ++i) {
      gpu.queues.upload->copy(frames.bytes(2 * i), pinned[i % kPictures].get(), bytes);
      gpu.queues.download->copy(pinned[kPictures + i % kPictures].get(), frames.bytes(2 * i + 1),
                                bytes);
    }
    gpu.queues.upload->record(Waiting::Sleeps)->wait();
    gpu.queues.download->record(Waiting::Sleeps)->wait();
  });
}

/// Gives frames that are drawn already. Each has the number of its picture as its offset.
using Supply = std::function<BufferPtr(int)>;

BufferPtr numbered_picture(int index) {
  BufferPtr frame = make_opaque_frame(video(), index);
  frame->offset = index;
  return frame;
}

Supply foreign_buffers(GstElement* /*source*/) {
  auto frames = std::make_shared<std::vector<BufferPtr>>();
  for (int i = 0; i < kPictures; ++i) frames->push_back(numbered_picture(i));
  return [frames](int i) { return share((*frames)[i % kPictures].get()); };
}

/// The pool that the element proposes. A write map makes each frame new to the GPU.
Supply pool_buffers(GstElement* source) {
  const CapsPtr caps(gst_caps_from_string(video().caps().c_str()));
  const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
  gst_pad_peer_query(GST_BASE_SRC_PAD(source), query.get());
  GstBufferPool* proposed = nullptr;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &proposed, nullptr, nullptr, nullptr);
  const std::shared_ptr<GstBufferPool> pool(proposed, UnrefObject());
  GstStructure* config = gst_buffer_pool_get_config(proposed);
  gst_buffer_pool_config_set_params(config, caps.get(), video().info().size, kPictures, kPictures);
  gst_buffer_pool_set_config(proposed, config);
  gst_buffer_pool_set_active(proposed, TRUE);

  return [pool, info = video().info(), pictures = std::map<void*, int>()](int /*index*/) mutable {
    GstBuffer* buffer = nullptr;
    gst_buffer_pool_acquire_buffer(pool.get(), &buffer, nullptr);
    GstVideoFrame frame{};
    gst_video_frame_map(&frame, &info, buffer, GST_MAP_WRITE);
    const auto [picture, is_new] = pictures.try_emplace(frame.data[0], pictures.size());
    if (is_new) draw_frame(frame, picture->second);
    gst_video_frame_unmap(&frame);
    buffer->offset = picture->second;
    return BufferPtr(buffer);
  };
}

struct Route {
  const char* name;
  const char* elements;
  const char* reference;  ///< Gives the same pictures without a GPU.
  Supply (*supply)(GstElement* source);
};

std::string from_application(const char* elements) {
  return std::format(
      "appsrc name=source format=time block=true max-bytes=0 max-buffers=2 caps={} ! {}",
      video().caps(), elements);
}

void check(const Route& route, const Output& output) {
  const Pipeline pipeline(from_application(route.reference));
  const ObjectPtr<GstElement> source = pipeline.element("source");
  pipeline.set_state(GST_STATE_PLAYING);
  gst_app_src_push_buffer(GST_APP_SRC(source.get()),
                          numbered_picture(static_cast<int>(output.buffer->offset)).release());
  gst_app_src_end_of_stream(GST_APP_SRC(source.get()));
  if (largest_difference(output.samples(), pipeline.play().at(0).samples) > 1) {
    throw std::runtime_error(std::format("{}: a frame is wrong.", route.name));
  }
}

double rate_of(const Route& route) {
  std::jthread feeder;
  const Pipeline pipeline(from_application(route.elements));
  const ObjectPtr<GstElement> source = pipeline.element("source");
  pipeline.set_state(GST_STATE_PLAYING);
  // The first frame negotiates, so that the element can propose its pool.
  gst_app_src_push_buffer(GST_APP_SRC(source.get()), numbered_picture(0).release());
  Output last = pull_and_map(pipeline);

  feeder = std::jthread([source = hold(source.get()), supply = route.supply(source.get())] {
    for (int i = 0;
         gst_app_src_push_buffer(GST_APP_SRC(source.get()), supply(i).release()) == GST_FLOW_OK;
         ++i) {
    }
  });
  const double rate = frames_per_second([&] {
    for (int i = 0; i < kFramesPerRound; ++i) last = pull_and_map(pipeline);
  });
  check(route, last);
  return rate;
}

}  // namespace

void time_pipelines() {
  constexpr const char* kGauss =
      "cudagauss backend=cuda sigma=2 ! queue max-size-bytes=0 max-size-buffers=2";
  constexpr const char* kGaussOnCpu = "cudagauss backend=cpu sigma=2";
  const double bus = two_way_copy_rate();
  const double stock =
      rate_of({"The stock elements",
               "cudaupload ! queue max-size-bytes=0 max-size-buffers=2 ! cudaconvert ! "
               "video/x-raw(memory:CUDAMemory),format=BGRA ! cudadownload ! video/x-raw ! "
               "queue max-size-bytes=0 max-size-buffers=2",
               "identity", foreign_buffers});
  const auto print = [&](const char* name, double rate) {
    std::cout << std::format("| {} | {:.0f} | {:.2f}× | {:.0f}% |\n", name, rate, rate / stock,
                             100 * rate / bus);
  };
  std::cout << "| Pipeline, 4K RGBA | Frames/s | Against stock | Of the bus |\n|---|--:|--:|--:|\n";
  print("Pinned copies, both ways at once", bus);
  print("`cudaupload ! cudaconvert ! cudadownload`, foreign buffers", stock);
  for (const Route& route :
       {Route{"`cudagauss sigma=2`, foreign buffers", kGauss, kGaussOnCpu, foreign_buffers},
        Route{"`cudagauss sigma=2`, buffers of its pool", kGauss, kGaussOnCpu, pool_buffers}}) {
    print(route.name, rate_of(route));
  }
  std::cout << '\n';
}

}  // namespace cudafilters::test

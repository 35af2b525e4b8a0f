// Time and memory for each pixel on the CPU, at 16384×8192 beside 4K.
#include <gst/app/gstappsrc.h>

#include <chrono>
#include <cmath>
#include <format>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "benchmarks/benchmarks.hpp"
#include "tests/support/heap.hpp"
#include "tests/support/pipeline.hpp"

namespace cudafilters::test {
namespace {

constexpr int kPictures = 8;

/// Of time and of memory for each pixel.
constexpr double kMostGrowth = 1.5;

/// The part of the output's luma that both sizes must agree on.
constexpr int kCheckedStart = 256;
constexpr int kCheckedSide = 512;

/// Blobs of three sizes that swing from side to side. Every frame size has the same corner, and
/// nothing repeats, which would leave the motion in doubt.
BufferPtr blobs(const Video& video, int index) {
  constexpr std::array kScales{47.0F, 271.0F, 1453.0F};
  const auto waves_at = [&](int place) {
    std::array waves = kScales;
    for (float& wave : waves) wave = std::sin(static_cast<float>(place) / wave);
    return waves;
  };
  const int pan = 32 * std::abs(index - kPictures / 2);
  std::vector<std::array<float, kScales.size()>> columns(video.width);
  for (int x = 0; x < video.width; ++x) columns[x] = waves_at(x + pan);

  const gsize bytes = video.info().size;
  auto* data = static_cast<guint8*>(g_malloc(bytes));
  for (gsize y = 0; y < bytes / video.width; ++y) {
    const std::array row = waves_at(static_cast<int>(y));
    std::ranges::transform(columns, data + y * video.width, [&](const auto& column) {
      return static_cast<guint8>(
          128 + 40 * std::inner_product(row.begin(), row.end(), column.begin(), 0.0F));
    });
  }
  return BufferPtr(gst_buffer_new_wrapped(data, bytes));
}

/// Another thread watches the heap, so that scratch memory counts too.
double most_heap_bytes_during(const std::function<void()>& work) {
  std::size_t most = heap_bytes_in_use();
  {
    const std::jthread watcher([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) most = std::max(most, heap_bytes_in_use());
    });
    work();
  }
  return static_cast<double>(most);
}

struct Work {
  const char* element;
  int shrinks_by = 1;
  int outputs_per_input = 1;
  double tolerance = 0.1;  ///< Of the mean difference between the sizes.
};

struct Cost {
  double nanoseconds;
  double bytes;
  std::vector<guint8> corner;
};

class Clip {
 public:
  Clip(int width, int height) : video_{"NV12", width, height} {
    for (int i = 0; i < kPictures; ++i) frames_.push_back(blobs(video_, i));
  }

  /// For each pixel of an input frame.
  [[nodiscard]] Cost cost_of(const Work& work) const {
    const auto idle_bytes = static_cast<double>(heap_bytes_in_use());
    const Pipeline pipeline(
        std::format("appsrc name=source format=time caps={} ! {} backend=cpu"
                    " ! video/x-raw,width={},height={},framerate={}/1",
                    video_.caps(), work.element, video_.width / work.shrinks_by,
                    video_.height / work.shrinks_by, kFrameRate * work.outputs_per_input));
    pipeline.set_state(GST_STATE_PLAYING);
    int next = 0;
    // cudainterp waits for a second frame.
    if (work.outputs_per_input > 1) push(pipeline, next++);

    std::optional<Output> last;
    const auto filter_one = [&] {
      last.reset();
      push(pipeline, next++);
      for (int i = 0; i < work.outputs_per_input; ++i) last = pipeline.pull();
    };
    const double time = median_of_rounds([&] {
      const auto start = std::chrono::steady_clock::now();
      filter_one();
      return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
          .count();
    });
    const double bytes = most_heap_bytes_during(filter_one) - idle_bytes;
    if (!last) throw std::runtime_error("A frame is missing.");
    const double pixels = static_cast<double>(video_.width) * video_.height;
    return {time / pixels, bytes / pixels, corner_of(*last)};
  }

 private:
  void push(const Pipeline& pipeline, int index) const {
    GstBuffer* frame = gst_buffer_copy(frames_[index % kPictures].get());
    frame->pts = index * kFrameTime;
    gst_app_src_push_buffer(GST_APP_SRC(pipeline.element("source").get()), frame);
  }

  static std::vector<guint8> corner_of(const Output& output) {
    std::vector<guint8> corner(gsize{kCheckedSide} * kCheckedSide);
    for (gsize y = 0; y < kCheckedSide; ++y) {
      gst_buffer_extract(output.buffer.get(),
                         (kCheckedStart + y) * output.info.stride[0] + kCheckedStart,
                         &corner[y * kCheckedSide], kCheckedSide);
    }
    return corner;
  }

  Video video_;
  std::vector<BufferPtr> frames_;
};

void check(const Work& work, const Cost& small, const Cost& large) {
  double difference = 0;
  for (std::size_t i = 0; i < small.corner.size(); ++i) {
    difference += std::abs(small.corner[i] - large.corner[i]);
  }
  const auto [darkest, brightest] = std::ranges::minmax(large.corner);
  if (difference > work.tolerance * static_cast<double>(small.corner.size()) ||
      darkest == brightest) {
    throw std::runtime_error(std::format("{}: the large frame is wrong.", work.element));
  }
  if (std::max(large.nanoseconds / small.nanoseconds, large.bytes / small.bytes) > kMostGrowth) {
    throw std::runtime_error(std::format("{}: the cost outgrows the frame.", work.element));
  }
}

}  // namespace

void time_scaling() {
  const Clip small_clip(3840, 2160);
  const Clip large_clip(16384, 8192);
  std::cout << "| For each pixel of NV12 | 4K, ns | 16384×8192, ns | Ratio | 4K, bytes | "
               "16384×8192, bytes | Ratio |\n|---|--:|--:|--:|--:|--:|--:|\n";
  for (const Work& work :
       {Work{"cudagauss sigma=2"},
        {"cudagauss sigma=50"},
        {"cudaconvolve kernel-x=<1,2,1> kernel-y=<1,2,1> multiplier=0.0625"},
        {.element = "cudaresize", .shrinks_by = 2},
        {"cudadct"},
        {"cudadct mode=denoise"},
        {.element = "cudadenoise preset=fast sigma=5 live=true radius=1", .tolerance = 1},
        {"cudacompare reference=average op=differs tolerance=10"},
        {"cudaintegral mode=stddev"},
        {"cudalabel output=mask"},
        {"cudamorph op=open radius=5"},
        {"cudatensor width=640 height=640"},
        {.element = "cudainterp", .outputs_per_input = 2, .tolerance = 1}}) {
    const Cost small = small_clip.cost_of(work);
    const Cost large = large_clip.cost_of(work);
    std::cout << std::format("| `{}` | {:.2f} | {:.2f} | {:.2f}× | {:.1f} | {:.1f} | {:.2f}× |\n",
                             work.element, small.nanoseconds, large.nanoseconds,
                             large.nanoseconds / small.nanoseconds, small.bytes, large.bytes,
                             large.bytes / small.bytes);
    check(work, small, large);
  }
  std::cout << '\n';
}

}  // namespace cudafilters::test

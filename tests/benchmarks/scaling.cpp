// Time and memory for each pixel on the CPU, at 16384×8192 beside 4K.
#include <gst/app/gstappsrc.h>
#include <malloc.h>

#include <chrono>
#include <cmath>
#include <cstring>
#include <format>
#include <fstream>
#include <iostream>
#include <numbers>
#include <stdexcept>

#include "tests/benchmarks/benchmarks.hpp"
#include "tests/support/pipeline.hpp"

namespace cudafilters::test {
namespace {

constexpr int kPeriod = 1024;
constexpr int kPictures = 8;

/// The part of the output's luma that both sizes must agree on.
constexpr int kCheckedStart = 256;
constexpr int kCheckedSide = 512;

/// Blobs that repeat both ways, so that every size has the same corner. They swing from side to
/// side.
BufferPtr tiled_frame(const Video& video, int index) {
  const int pan = 32 * std::abs(index - kPictures / 2);
  std::vector<guint8> tile;
  for (int i = 0; i < kPeriod * kPeriod; ++i) {
    const int row = i / kPeriod;
    const double x = 2 * std::numbers::pi * (i % kPeriod + pan) / kPeriod;
    const double y = 2 * std::numbers::pi * row / kPeriod;
    tile.push_back(static_cast<guint8>(128 + 60 * std::sin(x + 2 * y) * std::sin(3 * x - y) +
                                       40 * std::sin(4 * x) * std::sin(5 * y)));
  }
  const gsize bytes = video.info().size;
  auto* data = static_cast<guint8*>(g_malloc(bytes));
  for (gsize row = 0; row < bytes / video.width; ++row) {
    for (int x = 0; x < video.width; x += kPeriod) {
      std::memcpy(data + row * video.width + x, &tile[row % kPeriod * kPeriod],
                  std::min(kPeriod, video.width - x));
    }
  }
  return BufferPtr(gst_buffer_new_wrapped(data, bytes));
}

double peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

double restart_peak() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  return peak_resident_bytes();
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
    for (int i = 0; i < kPictures; ++i) frames_.push_back(tiled_frame(video_, i));
  }

  /// For each pixel of an input frame.
  [[nodiscard]] Cost cost_of(const Work& work) const {
    const double resident = restart_peak();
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
    const double pixels = static_cast<double>(video_.width) * video_.height;
    const double time = median_of_rounds([&] {
      const auto start = std::chrono::steady_clock::now();
      push(pipeline, next++);
      for (int i = 0; i < work.outputs_per_input; ++i) {
        last.reset();
        last = pipeline.pull();
      }
      return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
          .count();
    });
    if (!last) throw std::runtime_error("A frame is missing.");
    return {time / pixels, (peak_resident_bytes() - resident) / pixels, corner_of(*last)};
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
}

}  // namespace

void time_scaling(std::string_view wanted) {
  if (!wanted.empty() && wanted != "Scaling") return;
  const Clip small_clip(3840, 2160);
  const Clip large_clip(16384, 8192);
  std::cout << "| For each pixel of NV12 | 4K, ns | 16384×8192, ns | Ratio | 4K, bytes | "
               "16384×8192, bytes | Ratio |\n|---|--:|--:|--:|--:|--:|--:|\n";
  for (const Work& work : {Work{"cudagauss sigma=2"},
                           {"cudagauss sigma=50"},
                           {"cudaconvolve kernel-x=<1,2,1> kernel-y=<1,2,1> multiplier=0.0625"},
                           {.element = "cudaresize", .shrinks_by = 2},
                           {"cudadct"},
                           {"cudadct mode=denoise"},
                           {"cudacompare reference=average op=differs tolerance=10"},
                           {"cudaintegral mode=stddev"},
                           {"cudalabel output=mask"},
                           {.element = "cudainterp", .outputs_per_input = 2, .tolerance = 1}}) {
    const Cost small = small_clip.cost_of(work);
    const Cost large = large_clip.cost_of(work);
    check(work, small, large);
    std::cout << std::format("| `{}` | {:.2f} | {:.2f} | {:.2f}× | {:.1f} | {:.1f} | {:.2f}× |\n",
                             work.element, small.nanoseconds, large.nanoseconds,
                             large.nanoseconds / small.nanoseconds, small.bytes, large.bytes,
                             large.bytes / small.bytes);
  }
  std::cout << '\n';
}

}  // namespace cudafilters::test

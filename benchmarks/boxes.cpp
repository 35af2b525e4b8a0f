// What thousands of boxes cost on their way through two cudainterp, on the CPU.
#include <chrono>
#include <format>
#include <iostream>
#include <stdexcept>

#include "benchmarks/benchmarks.hpp"

namespace cudafilters::test {
namespace {

constexpr int kInputs = 4;

GstPadProbeReturn remove_analytics(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer /*data*/) {
  GstBuffer* frame = gst_pad_probe_info_get_buffer(info);
  if (const GType api = g_type_from_name("GstAnalyticsRelationMetaAPI")) {
    gst_buffer_remove_meta(frame, gst_buffer_get_meta(frame, api));
  }
  return GST_PAD_PROBE_OK;
}

/// For each input. A cross-fade of small frames leaves little but the boxes to do.
double milliseconds_for(int boxes, bool with_analytics) {
  return median_of_rounds([&] {
    const Pipeline pipeline(
        std::format("videotestsrc pattern=checkers-1 num-buffers={0} ! {1}"
                    " ! cudalabel name=label backend=cpu threshold=100 connectivity=4 max-boxes={2}"
                    " ! {3} ! video/x-raw,framerate=50/1 ! {3} ! video/x-raw,framerate=100/1",
                    kInputs, Video{"GRAY8", 128, 64}.caps(), boxes,
                    "cudainterp backend=cpu mode=blend scene-threshold=1"));
    if (!with_analytics) {
      const ObjectPtr<GstPad> pad(
          gst_element_get_static_pad(pipeline.element("label").get(), "src"));
      gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, remove_analytics, nullptr, nullptr);
    }
    std::vector<guint> counts;
    const auto start = std::chrono::steady_clock::now();
    pipeline.play_in_step([&](const Output& output) {
      counts.push_back(
          gst_buffer_get_n_meta(output.buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));
    });
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    // The second output lies between an input and a frame with the boxes of two.
    if (counts.size() != 4UL * kInputs || counts[1] != 3U * boxes) {
      throw std::runtime_error("Boxes are missing.");
    }
    return time.count() / kInputs;
  });
}

}  // namespace

void time_boxes() {
  std::cout
      << "| For each input | 1,024 boxes, ms | 4,096 boxes, ms | Ratio |\n|---|--:|--:|--:|\n";
  for (const bool with_analytics : {false, true}) {
    const double few = milliseconds_for(1024, with_analytics);
    const double many = milliseconds_for(4096, with_analytics);
    std::cout << std::format("| ROI metas{} | {:.1f} | {:.1f} | {:.1f}× |\n",
                             with_analytics ? " and analytics" : "", few, many, many / few);
  }
  std::cout << '\n';
}

}  // namespace cudafilters::test

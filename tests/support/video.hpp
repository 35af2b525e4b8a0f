// Test frames, written and read through GStreamer's description of each format and not ours.
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/image/image.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters::test {

inline constexpr int kFrameRate = 25;
inline constexpr GstClockTime kFrameTime = GST_SECOND / kFrameRate;

struct Video {
  std::string format = "I420";
  int width = 64;
  int height = 48;
  std::string interlacing = "progressive";

  [[nodiscard]] std::string caps() const;
  [[nodiscard]] GstVideoInfo info() const;
};

/// Bytes beyond the default layout. All that is not a sample is filled with noise.
struct Padding {
  int before_plane = 0;
  int after_row = 0;
};

/// Frame `index` of a textured scene that pans, with its times.
BufferPtr make_frame(const Video& video, int index);
BufferPtr make_padded_frame(const Video& video, int index, Padding padding);

/// The same with full alpha, as most video has, and with all from none to full. Not for packings.
BufferPtr make_opaque_frame(const Video& video, int index);
BufferPtr make_sheer_frame(const Video& video, int index);

/// The same with noise of its own in the lowest five bits of each level. Not for packings.
BufferPtr make_noisy_frame(const Video& video, int index);

/// Draws that frame into a buffer that somebody else made.
void draw_frame(GstVideoFrame& frame, int index);

/// A ROI meta, with its confidence as detectors give it.
void add_detected_box(GstBuffer* frame, const char* type, Rect box, double confidence = 1);

template <class Value>
std::vector<Value> contents_of(GstBuffer* buffer) {
  std::vector<Value> values(gst_buffer_get_size(buffer) / sizeof(Value));
  if (!values.empty()) gst_buffer_extract(buffer, 0, values.data(), values.size() * sizeof(Value));
  return values;
}

/// The levels of every component in turn, without padding.
using Samples = std::vector<std::uint16_t>;
Samples samples_of(GstBuffer* buffer, const GstVideoInfo& info);

/// Of pictures that differ in size, more than any two samples can differ.
int largest_difference(const Samples& first, const Samples& second);

}  // namespace cudafilters::test

#include "tests/support/video.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "core/util/error.hpp"

namespace cudafilters::test {
namespace {

std::uint32_t scramble(std::uint32_t value) {
  value = (value ^ value >> 15) * 0x2C1B3C6DU;
  value = (value ^ value >> 12) * 0x297A2D39U;
  return value ^ value >> 15;
}

/// A row of tiles of random brightness under a finer grain, as 16 bits.
void draw_scene(int left, int y, int component, std::span<std::uint16_t> row) {
  constexpr int kTile = 9;
  const auto cell = [component](int column, int line, int side) {
    return scramble((column * 7919U + line) * 8 + component + side) & 0xFFFFU;
  };
  const auto width = static_cast<int>(row.size());
  for (int x = 0; x < width; ++x) row[x] = cell(left + x, y, 1);
  for (int x = 0; x < width;) {
    const int tile = (left + x) / kTile;
    const std::uint32_t brightness = 3 * cell(tile, y / kTile, kTile);
    const int end = std::min((tile + 1) * kTile - left, width);
    for (; x < end; ++x) row[x] = (brightness + row[x]) / 4;
  }
  // Under less alpha, a colour may differ by more than a level between the backends.
  for (int x = 0; component == GST_VIDEO_COMP_A && x < width; ++x) row[x] |= 0xC000;
}

struct ComponentRow {
  guint8* first;
  std::ptrdiff_t step;
  int width;
  int component;
  int y;
};

template <class Visit>
void for_each_row(const GstVideoFrame& frame, Visit visit) {
  for (int component = 0; std::cmp_less(component, frame.info.finfo->n_components); ++component) {
    const std::ptrdiff_t stride = GST_VIDEO_FRAME_COMP_STRIDE(&frame, component);
    const std::ptrdiff_t step = GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, component);
    const int width = GST_VIDEO_FRAME_COMP_WIDTH(&frame, component);
    const int height = GST_VIDEO_FRAME_COMP_HEIGHT(&frame, component);
    // GStreamer gives the offset of V in P010 and P016 in samples, not in bytes.
    const guint slip =
        frame.info.finfo->depth[0] > 8 ? frame.info.finfo->poffset[component] % 2 : 0;
    auto* const first = GST_VIDEO_FRAME_COMP_DATA(&frame, component) + slip;
    for (int y = 0; y < height; ++y) {
      visit(ComponentRow{first + y * stride, step, width, component, y});
    }
  }
}

/// Whether samples are no plain bytes or words. GStreamer's own functions then unpack a row, to
/// four 16-bit values a pixel of which alpha is the first.
bool needs_unpacking(const GstVideoFormatInfo& format) {
  return GST_VIDEO_FORMAT_INFO_IS_COMPLEX(&format) || format.depth[GST_VIDEO_COMP_A] == 2 ||
         std::string_view(format.name).ends_with("_BE");
}

std::size_t unpacked_index(int x, guint component) { return 4 * x + (component + 1) % 4; }

void draw_packed(GstVideoFrame& frame, int index) {
  const GstVideoFormatInfo& format = *frame.info.finfo;
  const int width = frame.info.width;
  Samples scene(width);
  Samples pixels(unpacked_index(width, 0));
  for (int y = 0; y < frame.info.height; ++y) {
    for (guint component = 0; component < format.n_components; ++component) {
      draw_scene(4 * index, y + 2 * index, static_cast<int>(component), scene);
      for (int x = 0; x < width; ++x) {
        pixels[unpacked_index(x, component)] = scene[x >> format.w_sub[component]];
      }
    }
    format.pack_func(&format, GST_VIDEO_PACK_FLAG_NONE, pixels.data(), 0, std::data(frame.data),
                     std::data(frame.info.stride), frame.info.chroma_site, y, width);
  }
}

Samples packed_samples(GstVideoFrame& frame) {
  const GstVideoFormatInfo& format = *frame.info.finfo;
  const int width = frame.info.width;
  Samples samples;
  Samples pixels(unpacked_index(width + 6, 0));
  for (guint component = 0; component < format.n_components; ++component) {
    for (int y = 0; y < frame.info.height; ++y) {
      format.unpack_func(&format, GST_VIDEO_PACK_FLAG_NONE, pixels.data(), std::data(frame.data),
                         std::data(frame.info.stride), 0, y, width);
      for (int x = 0; x < width; x += 1 << format.w_sub[component]) {
        samples.push_back(pixels[unpacked_index(x, component)] >> (16 - format.depth[component]));
      }
    }
  }
  return samples;
}

GstVideoFrame map_frame(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags flags) {
  GstVideoFrame frame{};
  if (gst_video_frame_map(&frame, &info, buffer, flags) == FALSE) {
    throw std::runtime_error("A frame cannot be mapped.");
  }
  return frame;
}

BufferPtr noise(std::size_t size, std::uint32_t seed) {
  auto* data = static_cast<guint8*>(g_malloc(size));
  for (guint8& byte : std::span(data, size)) byte = scramble(seed++);
  return BufferPtr(gst_buffer_new_wrapped(data, size));
}

BufferPtr drawn(BufferPtr buffer, const GstVideoInfo& info, int index) {
  GST_BUFFER_PTS(buffer.get()) = index * kFrameTime;
  GST_BUFFER_DURATION(buffer.get()) = kFrameTime;
  GstVideoFrame frame = map_frame(buffer.get(), info, GST_MAP_WRITE);
  draw_frame(frame, index);
  gst_video_frame_unmap(&frame);
  return buffer;
}

/// Replaces each alpha by `change(alpha, top)`.
BufferPtr with_alpha(BufferPtr buffer, const Video& video, int (*change)(int, int)) {
  GstVideoFrame frame = map_frame(buffer.get(), video.info(), GST_MAP_WRITE);
  const int depth = static_cast<int>(frame.info.finfo->depth[GST_VIDEO_COMP_A]);
  for_each_row(frame, [&](ComponentRow row) {
    for (int x = 0; row.component == GST_VIDEO_COMP_A && x < row.width; ++x) {
      std::uint16_t level = 0;
      std::memcpy(&level, row.first + x * row.step, (depth + 7) / 8);
      level = change(level, (1 << depth) - 1);
      std::memcpy(row.first + x * row.step, &level, (depth + 7) / 8);
    }
  });
  gst_video_frame_unmap(&frame);
  return buffer;
}

}  // namespace

std::string Video::caps() const {
  return concat("video/x-raw,format=", format, ",width=", width, ",height=", height,
                ",framerate=", kFrameRate,
                "/1,pixel-aspect-ratio=1/1,interlace-mode=", interlacing);
}

GstVideoInfo Video::info() const {
  GstVideoInfo result{};
  gst_video_info_from_caps(&result, CapsPtr(gst_caps_from_string(caps().c_str())).get());
  return result;
}

BufferPtr make_frame(const Video& video, int index) {
  const GstVideoInfo info = video.info();
  return drawn(BufferPtr(gst_buffer_new_wrapped(g_malloc0(info.size), info.size)), info, index);
}

void add_detected_box(GstBuffer* frame, const char* type, Rect box, double confidence) {
  gst_video_region_of_interest_meta_add_param(
      gst_buffer_add_video_region_of_interest_meta(frame, type, box.x, box.y, box.width,
                                                   box.height),
      gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, confidence, nullptr));
}

BufferPtr make_opaque_frame(const Video& video, int index) {
  return with_alpha(make_frame(video, index), video, [](int /*level*/, int top) { return top; });
}

BufferPtr make_sheer_frame(const Video& video, int index) {
  // The last quarter of the range is stretched beyond both ends.
  return with_alpha(make_frame(video, index), video, [](int level, int top) {
    return std::clamp(8 * level - 13 * top / 2, 0, top);
  });
}

BufferPtr make_noisy_frame(const Video& video, int index) {
  BufferPtr buffer = make_frame(video, index);
  GstVideoFrame frame = map_frame(buffer.get(), video.info(), GST_MAP_WRITE);
  std::uint32_t seed = scramble(index + 1);
  for_each_row(frame, [&](ComponentRow row) {
    for (int x = 0; x < row.width; ++x) row.first[x * row.step] ^= scramble(seed++) % 32;
  });
  gst_video_frame_unmap(&frame);
  return buffer;
}

BufferPtr make_padded_frame(const Video& video, int index, Padding padding) {
  GstVideoInfo padded = video.info();
  std::size_t size = 0;
  for (int plane = 0; std::cmp_less(plane, padded.finfo->n_planes); ++plane) {
    // In all our formats, the component with a plane's number has that plane's height.
    const std::size_t rows = GST_VIDEO_INFO_COMP_HEIGHT(&padded, plane);
    padded.offset[plane] = size + padding.before_plane;
    padded.stride[plane] += padding.after_row;
    size = padded.offset[plane] + rows * padded.stride[plane];
  }
  size = std::max(size, padded.size);
  BufferPtr buffer = noise(size, index);
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, padded.finfo->format,
                                 video.width, video.height, padded.finfo->n_planes,
                                 std::data(padded.offset), std::data(padded.stride));
  return drawn(std::move(buffer), video.info(), index);
}

void draw_frame(GstVideoFrame& frame, int index) {
  if (needs_unpacking(*frame.info.finfo)) {
    draw_packed(frame, index);
    return;
  }
  const guint depth = frame.info.finfo->depth[0];
  const guint shift = frame.info.finfo->shift[0];
  Samples scene(frame.info.width);
  for_each_row(frame, [&](ComponentRow row) {
    const std::span levels(scene.data(), row.width);
    draw_scene(4 * index, row.y + 2 * index, row.component, levels);
    if (depth > 8) {
      for (int x = 0; x < row.width; ++x) {
        const std::uint16_t stored = levels[x] >> (16 - depth) << shift;
        std::memcpy(row.first + x * row.step, &stored, sizeof stored);
      }
    } else {
      for (int x = 0; x < row.width; ++x) row.first[x * row.step] = levels[x] >> 8;
    }
  });
}

Samples samples_of(GstBuffer* buffer, const GstVideoInfo& info) {
  GstVideoFrame frame = map_frame(buffer, info, GST_MAP_READ);
  if (needs_unpacking(*info.finfo)) {
    Samples samples = packed_samples(frame);
    gst_video_frame_unmap(&frame);
    return samples;
  }
  Samples samples;
  samples.reserve(info.size);
  for_each_row(frame, [&, shift = info.finfo->shift[0]](ComponentRow row) {
    samples.resize(samples.size() + row.width);
    const std::span levels = std::span(samples).last(row.width);
    if (info.finfo->depth[0] > 8) {
      for (int x = 0; x < row.width; ++x) {
        std::memcpy(&levels[x], row.first + x * row.step, sizeof(std::uint16_t));
        levels[x] >>= shift;
      }
    } else if (row.step == 1) {
      std::copy_n(row.first, row.width, levels.begin());
    } else {
      for (int x = 0; x < row.width; ++x) levels[x] = row.first[x * row.step];
    }
  });
  gst_video_frame_unmap(&frame);
  return samples;
}

int largest_difference(const Samples& first, const Samples& second) {
  if (first.size() != second.size()) return std::numeric_limits<int>::max();
  return std::transform_reduce(first.begin(), first.end(), second.begin(), 0, std::ranges::max,
                               [](int a, int b) { return std::abs(a - b); });
}

}  // namespace cudafilters::test

#include "tests/support/herd.hpp"

namespace cudafilters::test {

std::vector<Rect> Herd::boxes(int index) const {
  constexpr int kSide = 5;
  std::vector<Rect> all;
  for (int i = 0; i < count(); ++i) {
    if (index > 0 && (i + index) % 10 == 0) continue;
    all.push_back({i % columns * kPitch + 1 + index % 2, i / columns * kPitch + 1, kSide, kSide});
  }
  return all;
}

BufferPtr Herd::picture(int index) const {
  const GstVideoInfo info = video().info();
  BufferPtr buffer(gst_buffer_new_wrapped(g_malloc0(info.size), info.size));
  buffer->pts = index * kFrameTime;
  buffer->duration = kFrameTime;
  for (const Rect box : boxes(index)) {
    for (int y = box.y; y < box.y + box.height; ++y) {
      gst_buffer_memset(buffer.get(), y * info.stride[0] + box.x, 255, box.width);
    }
  }
  return buffer;
}

BufferPtr Herd::frame(int index) const {
  BufferPtr buffer = picture(index);
  for (const Rect box : boxes(index)) add_detected_box(buffer.get(), "face", box);
  return buffer;
}

}  // namespace cudafilters::test

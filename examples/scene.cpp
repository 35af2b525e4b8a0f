#include "scene.hpp"

#include <gst/app/gstappsrc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace demo {
namespace {

constexpr int kWidth = 960;
constexpr int kHeight = 540;
constexpr int kRate = 15;
constexpr int kFrames = 4 * kRate;

using Rgb = std::array<guint8, 3>;

struct Disc {
  double radius;
  double speed_x;
  double speed_y;
  double phase;
  Rgb color;
};

constexpr std::array kDiscs{
    Disc{70, 0.5, 0.8, 0.3, {250, 200, 60}}, Disc{50, 0.7, -0.6, 2.1, {110, 210, 250}},
    Disc{40, -0.8, 1.0, 3.9, {250, 140, 170}}, Disc{30, 0.9, 0.7, 5.2, {150, 240, 140}},
    Disc{22, -0.6, -1.1, 1.2, {240, 240, 240}}};

void draw_disc(std::vector<Rgb>& pixels, const Disc& disc, double seconds) {
  const auto swing = [&](int side, double angle) {
    return side / 2.0 + (side / 2.0 - disc.radius - 2) * std::sin(angle);
  };
  const double centre_x = swing(kWidth, disc.speed_x * seconds + disc.phase);
  const double centre_y = swing(kHeight, disc.speed_y * seconds + 2 * disc.phase);
  for (auto y = static_cast<int>(centre_y - disc.radius); y <= centre_y + disc.radius + 1; ++y) {
    for (auto x = static_cast<int>(centre_x - disc.radius); x <= centre_x + disc.radius + 1; ++x) {
      const double distance = std::hypot(x - centre_x, y - centre_y);
      const double cover = std::clamp(disc.radius - distance, 0.0, 1.0);
      const double shade = 0.9 + 0.1 * std::cos(distance / 3);
      Rgb& pixel = pixels[y * kWidth + x];
      std::ranges::transform(pixel, disc.color, pixel.begin(), [&](double under, double over) {
        return static_cast<guint8>(std::lerp(under, over * shade, cover));
      });
    }
  }
}

GstBuffer* draw_frame(int index) {
  std::vector<Rgb> pixels;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      pixels.push_back((x / 60 + y / 60) % 2 == 0 ? Rgb{30, 36, 52} : Rgb{52, 60, 80});
    }
  }
  for (const Disc& disc : kDiscs) draw_disc(pixels, disc, static_cast<double>(index) / kRate);

  GstBuffer* frame = gst_buffer_new_memdup(pixels.data(), pixels.size() * sizeof(Rgb));
  frame->pts = gst_util_uint64_scale_int(GST_SECOND, index, kRate);
  frame->duration = GST_SECOND / kRate;
  return frame;
}

}  // namespace

void play_scene(GstElement* appsrc) {
  g_autoptr(GstCaps) caps = gst_caps_new_simple(
      "video/x-raw", "format", G_TYPE_STRING, "RGB", "width", G_TYPE_INT, kWidth, "height",
      G_TYPE_INT, kHeight, "framerate", GST_TYPE_FRACTION, kRate, 1, nullptr);
  g_object_set(appsrc, "caps", caps, "format", GST_FORMAT_TIME, "duration",
               kFrames * GST_SECOND / kRate, nullptr);

  GstAppSrcCallbacks callbacks{};
  callbacks.need_data = [](GstAppSrc* source, guint /*bytes*/, gpointer drawn) {
    int& index = *static_cast<int*>(drawn);
    if (index < kFrames) {
      gst_app_src_push_buffer(source, draw_frame(index++));
    } else {
      gst_app_src_end_of_stream(source);
    }
  };
  gst_app_src_set_callbacks(GST_APP_SRC(appsrc), &callbacks, g_new0(int, 1), g_free);
}

}  // namespace demo

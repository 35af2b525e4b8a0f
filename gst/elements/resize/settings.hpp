#pragma once

#include <gst/video/video.h>

#include <vector>

#include "core/resize/plan.hpp"
#include "gst/base/properties.hpp"

namespace cudafilters {

enum class Dither : std::uint8_t { None, Ordered };

struct ResizeSettings {
  ResizeMethod method = ResizeMethod::Bicubic;
  bool antialias = true;
  Fit fit = Fit::Auto;
  Align align = Align::Center;
  guint pad_color = 0xFF000000;
  std::vector<double> crop;
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  int size_multiple = 1;
  AlphaMode alpha = AlphaMode::Straight;
  ToneMap tone_map = ToneMap::Bt2390;
  Dither dither = Dither::None;
  bool keep_source = false;
  bool restore = false;
};

/// As the page of cudaresize lists them.
Properties<ResizeSettings> resize_properties();

}  // namespace cudafilters

#pragma once

#include "core/separable/gauss.hpp"
#include "gst/elements/gauss/box_chooser.hpp"

namespace cudafilters {

struct GaussSettings : BoxChoice {
  double sigma = 2;
  double sigma_x = -1;
  double sigma_y = -1;
  KernelKind kernel = KernelKind::Gaussian;
  int order_x = 0;
  int order_y = 0;
  double gain = 1;
  double sharpen = 0;
  FilteredChannels channels = FilteredChannels::All;
  AlphaMode alpha = AlphaMode::Straight;
  bool attach_plane = false;

  Style style = Style::Blur;
  guint fill_color = 0xFF000000;
  int margin = 0;
  Shape shape = Shape::Rectangle;
  int feather = 0;
  double sigma_relative = 0.125;

  [[nodiscard]] GaussParams params() const {
    return {.x = {kernel, sigma_x < 0 ? sigma : sigma_x, order_x},
            .y = {kernel, sigma_y < 0 ? sigma : sigma_y, order_y},
            .gain = gain,
            .sharpen = sharpen,
            .unrounded = attach_plane,
            .alpha = alpha,
            .channels = channels};
  }
};

/// As the page of cudagauss lists them.
Properties<GaussSettings> gauss_properties();

}  // namespace cudafilters

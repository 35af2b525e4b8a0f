#pragma once

#include <cstdint>

#include "core/separable/plan.hpp"

namespace cudafilters {

enum class ResizeMethod : std::uint8_t { Nearest, Bilinear, Bicubic, Lanczos, Area, Decimate };

/// Whether subsampled chroma lies on the first luma sample that it covers, not between them.
struct ChromaSite {
  bool cosited_x = false;
  bool cosited_y = false;

  bool operator==(const ChromaSite&) const = default;
};

struct ResizeParams {
  Size from;
  Size to;
  ResizeMethod method = ResizeMethod::Bicubic;
  bool antialias = true;
  ChromaSite site;

  bool operator==(const ResizeParams&) const = default;
};

/// Pillow's resampling on floats, with every plane and field at its true position in the frame.
SeparablePlan plan_resize(const Format& format, Field field, const ResizeParams& params);

/// The largest centred part of `frame` whose width is `aspect` times its height.
/// Its edges lie on multiples of `grid`, so that it covers whole samples of every plane.
Rect fit_inside(Size frame, double aspect, Size grid);

}  // namespace cudafilters

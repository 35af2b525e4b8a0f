// The samples of a plane that lie in a rectangle of the frame, and the taps between two such.
#pragma once

#include "core/color/conversion.hpp"
#include "core/image/orientation.hpp"
#include "core/resize/axis.hpp"
#include "core/separable/plan.hpp"

namespace cudafilters {

struct PlaneSpans {
  SampleSpan x;
  SampleSpan y;

  [[nodiscard]] Rect samples() const { return {x.first, y.first, x.count, y.count}; }
};

inline PlaneSpans spans_of(const FrameCoding& frame, int index, Field field, Rect area) {
  const PlaneFormat& plane = frame.format->planes[index];
  const Size size = plane_size(plane, frame.size, field);
  return {span_of(area.x, area.width,
                  {size.width, plane.subsampling.x, frame.space.site.cosited_x, Field::Both}),
          span_of(area.y, area.height,
                  {size.height, plane.subsampling.y, frame.space.site.cosited_y, field})};
}

/// Its result still lies as the source does.
inline Stage stage_between(const PlaneSpans& from, const PlaneSpans& to, Orientation orientation,
                           Resampling resampling) {
  const SharedTaps to_x = resampling_taps(orientation.transposed ? from.y : from.x, to.x,
                                          orientation.reverses_x, resampling);
  const SharedTaps to_y = resampling_taps(orientation.transposed ? from.x : from.y, to.y,
                                          orientation.reverses_y, resampling);
  return orientation.transposed ? Stage{to_y, to_x} : Stage{to_x, to_y};
}

}  // namespace cudafilters

#pragma once

#include "core/interp/operator.hpp"
#include "core/interp/trajectory.hpp"

namespace cudafilters {

/// Where the content of box `y` heads. Cell `x` covers a share of its rows.
///
/// After any share of its time, a thing has gone that share of a way between its flow and its
/// velocity at the start. So the ends of both are covered.
struct FollowBox {
  const Rect* boxes;  ///< Each within the frame.
  Grid<Surface> surfaces;
  Grid<Vec2> accelerations;
  int side;
  int shift;
  Grid<Corners> ends;

  CF_PORTABLE void operator()(int x, int y) const {
    const Rect box = boxes[y];
    const int right = box.x + box.width;
    const int bottom = box.y + box.height;
    Corners end;
    for (int row = (box.y >> shift) + x; row << shift < bottom; row += ends.size.width) {
      for (int column = box.x >> shift; column << shift < right; ++column) {
        const auto cover = [&](Vec2 way) {
          const auto corner = [&](int i) {
            return point(clamp((column + i) << shift, box.x, right),
                         clamp((row + i) << shift, box.y, bottom)) +
                   way * static_cast<float>(1 << shift);
          };
          end.cover({corner(0), corner(1)});
        };
        const Vec2 flow = surfaces(column, row).motion;
        cover(flow);
        cover(flow - acceleration_of(accelerations, side, point(column, row), flow) * 0.5F);
      }
    }
    ends(x, y) = end;
  }
};

}  // namespace cudafilters

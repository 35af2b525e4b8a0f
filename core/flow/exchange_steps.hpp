// The steps through which flow comes from outside or leaves. There it is in pixels of the frame.
#pragma once

#include <cstring>

#include "core/flow/field.hpp"

namespace cudafilters {

/// `source` holds a pair of floats for each cell.
struct ImportFlow {
  Plane source;
  Grid<Vec2> flow;

  CF_PORTABLE void operator()(int x, int y) const {
    Vec2 motion;
    std::memcpy(&motion, source.row<std::byte>(y) + x * sizeof(Vec2), sizeof(Vec2));
    // Flow files mark unknown motion with NaN or with a huge value.
    flow(x, y) = motion.length() <= 2 * kMaxFrameSide ? motion : Vec2{};
  }
};

struct ExportFlow {
  Grid<Vec2> flow;
  int shift;  ///< A cell is 2^shift pixels a side.
  Plane target;

  CF_PORTABLE void operator()(int x, int y) const {
    target.row<Vec2>(y)[x] = flow(x >> shift, y >> shift) * static_cast<float>(1 << shift);
  }
};

/// Where the content of box `y` ends up. Cell `x` covers a share of its rows.
struct FollowBox {
  const Rect* boxes;  ///< Each within the frame.
  Grid<Vec2> flow;
  int shift;
  Grid<Corners> ends;

  CF_PORTABLE void operator()(int x, int y) const {
    const Rect box = boxes[y];
    const int right = box.x + box.width;
    const int bottom = box.y + box.height;
    Corners end;
    for (int row = (box.y >> shift) + x; row << shift < bottom; row += ends.size.width) {
      for (int column = box.x >> shift; column << shift < right; ++column) {
        const Vec2 motion = flow(column, row) * static_cast<float>(1 << shift);
        const auto corner = [&](int i) {
          return point(clamp((column + i) << shift, box.x, right),
                       clamp((row + i) << shift, box.y, bottom)) +
                 motion;
        };
        end.cover({corner(0), corner(1)});
      }
    }
    ends(x, y) = end;
  }
};

}  // namespace cudafilters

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

}  // namespace cudafilters

// How a plane that rides along with a frame follows its picture.
#pragma once

#include <vector>

#include "core/resize/plan.hpp"

namespace cudafilters {

struct PlaneResizePlan {
  static constexpr int kBorder = -1;

  Field from_field = Field::Both;
  Field to_field = Field::Both;
  Rect from;
  PlanePlan resampling;  ///< No stages if values only move. Only floats can follow otherwise.
  Orientation orientation;

  /// For each of the target, that of the result once it is rotated.
  std::vector<int> columns;
  std::vector<int> rows;

  /// What a step of a pixel to the right, and one down, becomes.
  std::array<Point, 2> steps;
};

PlaneResizePlan plan_plane_resize(const ResizeParams& params, Field field);

}  // namespace cudafilters

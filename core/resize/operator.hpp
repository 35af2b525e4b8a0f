#pragma once

#include "core/exec/operator.hpp"
#include "core/resize/plane_plan.hpp"

namespace cudafilters {

class ResizeOperator : public Operator {
 public:
  /// Takes whole frames, and writes all of the field that the plan was made for.
  virtual void resize(const Picture& source, const Picture& target, const ResizePlan& plan) = 0;

  /// The same for values of any type, with zeros for borders. `are_vectors` says that they are
  /// pairs of floats in pixels, which turn and scale with the picture.
  virtual void resize_plane(const Plane& source, const Plane& target, const PlaneResizePlan& plan,
                            bool are_vectors) = 0;
};

}  // namespace cudafilters

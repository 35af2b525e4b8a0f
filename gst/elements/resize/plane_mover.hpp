#pragma once

#include <map>
#include <string>

#include "core/resize/plane_plan.hpp"
#include "core/util/memo.hpp"
#include "gst/memory/job.hpp"

namespace cudafilters {

/// The part of cudaresize that lets the planes of a frame follow its picture.
class PlaneMover {
 public:
  /// Those that can follow, by name.
  std::map<std::string, OwnedPlane> move(Job& job, const Frame& frame, const ResizeParams& params);

 private:
  std::map<Field, Memo<plan_plane_resize>> plans_;
};

}  // namespace cudafilters

// The property `combine` of the elements that make a mask.
#pragma once

#include <optional>

#include "core/mask/operator.hpp"
#include "gst/base/properties.hpp"
#include "gst/memory/job.hpp"

namespace cudafilters {

GType combination_type();

inline constexpr PropertyInfo kCombineInfo{"combine", "Combine",
                                           "How the new mask joins the frame's plane \"mask\""};

class MaskCombiner {
 public:
  /// Throws if the frame lacks the mask that it needs.
  MaskCombiner(const Frame& frame, Combination how);

  /// Lets the frame's own mask into a new one.
  void apply(Job& job, const Plane& mask);

 private:
  Combination how_;
  std::optional<Frame> earlier_;
};

}  // namespace cudafilters

#pragma once

#include <gst/video/video.h>

#include <optional>
#include <string>

#include "core/resize/placement.hpp"
#include "gst/base/handles.hpp"

namespace cudafilters {

/// What `video-direction` means, which for `auto` depends on the stream's tags.
class Direction {
 public:
  /// Notes what a downstream event says. If the picture gets turned as a tag asks, the tag goes on
  /// as upright, so that nobody turns it again.
  EventPtr follow(EventPtr event, GstVideoOrientationMethod setting);

  [[nodiscard]] Orientation orientation(GstVideoOrientationMethod setting) const;

 private:
  std::string stream_id_;
  std::optional<GstVideoOrientationMethod> stream_tag_;
  std::optional<GstVideoOrientationMethod> global_tag_;
};

}  // namespace cudafilters

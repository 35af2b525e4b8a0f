#pragma once

#include <gst/video/video.h>

#include <optional>
#include <string>
#include <vector>

#include "core/resize/placement.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

/// How the picture has to be rotated to be upright, if the tags say.
std::optional<Orientation> orientation_in(GstTagList* tags);

/// What `video-direction` means, which for `auto` depends on the stream's tags.
class Direction {
 public:
  /// Notes what a downstream event says. If the picture gets rotated as a tag asks, the tag goes on
  /// as upright, so that nobody rotates it again.
  EventPtr follow(EventPtr event, GstVideoOrientationMethod setting);

  /// The tags that have to be sent again because the setting has changed since they passed.
  std::vector<EventPtr> revised_tags(GstVideoOrientationMethod setting);

  [[nodiscard]] Orientation orientation(GstVideoOrientationMethod setting) const;

  /// Or as mirrored.
  [[nodiscard]] bool is_tagged_as_rotated() const {
    return orientation(GST_VIDEO_ORIENTATION_AUTO) != Orientation{};
  }

 private:
  struct Tag {
    EventPtr to_pass_on(GstVideoOrientationMethod setting);

    EventPtr event;
    Orientation orientation;
    bool passed_upright = false;
  };

  std::string stream_id_;
  std::optional<Tag> stream_tag_;
  std::optional<Tag> global_tag_;
};

void register_kept_orientation_tag();

/// An original that rides along is not rotated, so it needs its orientation back with it. These
/// keep that in a tag of our own, and put it back. Other events pass unchanged.
EventPtr keep_orientation(EventPtr event);
EventPtr restore_orientation(EventPtr event);

}  // namespace cudafilters

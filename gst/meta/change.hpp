#pragma once

#include <gst/video/video.h>

#include <array>
#include <optional>

#include "core/resize/placement.hpp"

namespace cudafilters {

/// What an element that asks for a meta's transform does to the picture.
struct Change {
  /// Where `part` lies in the new frame. Empty means all of a frame, so a
  /// part never becomes that.
  [[nodiscard]] std::optional<Rect> place_of(std::optional<Rect> part) const;

  bool scales = false;
  bool rearranges = false;   ///< It crops, pads, flips or rotates.
  std::optional<Size> size;  ///< Of the new frame, if the transform tells.

  /// Empty for a copy. It has no area if the picture is rotated by other than right angles, or if
  /// the transform leaves open where it lies.
  std::optional<Placement> placement = std::nullopt;
};

/// For a meta that is to hear of such changes.
inline std::array<const char*, 4> position_tags() {
  return {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, GST_META_TAG_VIDEO_ORIENTATION_STR,
          nullptr};
}

/// Empty for a transform that we do not know.
std::optional<Change> change_of(GQuark type, gpointer data);

}  // namespace cudafilters

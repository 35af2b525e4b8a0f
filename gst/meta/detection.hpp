#pragma once

#include <glib.h>

#include <optional>
#include <tuple>

#include "core/resize/placement.hpp"
#include "core/track/tracked_box.hpp"

namespace cudafilters {

/// The same for a ROI meta and an analytics entry that say the same.
using BoxIdentity = std::tuple<GQuark, int, int, int, int>;

/// What a ROI meta or an analytics entry says that a detector found.
struct Detection {
  GQuark type = 0;
  Rect box;
  float angle = 0;  ///< About the centre of the box, from 0 to 2π.
  float confidence = 1;

  // Only a ROI meta tells these.
  bool is_predicted = false;  ///< By a tracker; no detector has seen it.
  guint64 track = 0;

  [[nodiscard]] BoxIdentity identity() const {
    const Rect upright = outline();
    return {type, upright.x, upright.y, upright.width, upright.height};
  }

  /// The upright box round it.
  [[nodiscard]] Rect outline() const;

  /// Itself if `place` is its outline, and otherwise upright.
  [[nodiscard]] Detection placed_at(Rect place) const;

  /// Empty if it has left the picture.
  [[nodiscard]] std::optional<Detection> moved(const Placement& placement) const;
};

inline Detection detection_of(const TrackedBox& tracked) {
  const auto& [type, box, confidence] = tracked.sighting;
  return {type, box, 0, confidence};
}

}  // namespace cudafilters

#pragma once

#include <glib.h>

#include <optional>

#include "core/resize/placement.hpp"

namespace cudafilters {

/// What a ROI meta or an analytics entry says that a detector found.
struct Detection {
  GQuark type = 0;
  Rect box;
  float angle = 0;  ///< About the centre of the box, from 0 to 2π.
  float confidence = 1;

  /// The upright box round it.
  [[nodiscard]] Rect outline() const;

  /// Itself if `place` is its outline, and otherwise upright.
  [[nodiscard]] Detection placed_at(Rect place) const;

  /// Empty if it has left the picture.
  [[nodiscard]] std::optional<Detection> moved(const Placement& placement) const;
};

}  // namespace cudafilters

// Planes that ride along with a frame, as inputs.
#pragma once

#include <optional>
#include <string>

#include "gst/memory/job.hpp"

namespace cudafilters {

struct AttachedPlane {
  /// Aligned for its type.
  Plane read(Job& job);

  Plane layout;  ///< Without memory.
  Frame bytes;   ///< As a GRAY8 frame of their own.
};

/// Empty unless `frame` has a sound plane of that name and of its own size.
std::optional<AttachedPlane> find_plane(const Frame& frame, const char* name);

struct PlaneKind {
  const char* name;
  SampleType sample;
  int least_channels;
  int most_channels = least_channels;
};

/// Throws if the plane is of another kind or size, and with `advice` if there is none.
AttachedPlane plane_of(const Frame& frame, const PlaneKind& kind, const char* advice);

Frame mask_of(const Frame& frame);

/// For the property `source-plane`.
AttachedPlane floats_of(const Frame& frame, const std::string& name, int most_channels);

}  // namespace cudafilters

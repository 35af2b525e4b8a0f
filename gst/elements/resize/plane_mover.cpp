#include "gst/elements/resize/plane_mover.hpp"

#include <algorithm>
#include <optional>

#include "core/resize/operator.hpp"
#include "gst/memory/attached_plane.hpp"

namespace cudafilters {

std::map<std::string, OwnedPlane> PlaneMover::move(Job& job, const Frame& frame,
                                                   const ResizeParams& params) {
  std::map<std::string, OwnedPlane> moved;
  // The meta itself then goes on.
  if (params.from.size == params.to.size &&
      params.placement == Placement::stretching(params.to.size, params.to.size)) {
    return moved;
  }

  const auto mixes = [&](Field field) {
    return !plans_[field](params, field).resampling.stages.empty();
  };
  for (const std::string& name : plane_names(frame.buffer.get())) {
    std::optional<AttachedPlane> plane = find_plane(frame, name.c_str());
    // Coefficients belong to blocks, not to pixels.
    if (!plane || name == kDctPlane) continue;
    const bool has_floats = plane->layout.sample.type == DataType::Float32;
    if (!has_floats && std::ranges::any_of(frame.fields(), mixes)) continue;

    const Plane source = plane->read(job);
    const bool are_vectors =
        has_floats && source.channels == 2 && std::ranges::count(kFlowPlanes, name) > 0;
    const OwnedPlane& target = moved[name] =
        job.write_plane(params.to.size, source.sample, source.channels);
    for (const Field field : frame.fields()) {
      job.get<ResizeOperator>().resize_plane(source, target.view, plans_[field](params, field),
                                             are_vectors);
    }
  }
  return moved;
}

}  // namespace cudafilters

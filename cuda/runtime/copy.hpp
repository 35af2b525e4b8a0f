#pragma once

#include "core/image/image.hpp"
#include "cuda/runtime/workspace.hpp"

namespace cudafilters::cuda {

/// Copies all planes in one launch, in half the time of `cudaMemcpy2DAsync`. As a dependent launch
/// it runs beside the kernel before it. That one must have started after all earlier work, and must
/// neither write `source` nor touch `target`.
void copy_picture(const Workspace& workspace, const Picture& source, const Picture& target,
                  Start start);

/// After all earlier work.
inline void copy_plane(const Workspace& workspace, const Plane& source, const Plane& target) {
  const Format* const any_single_plane = &format_named("GRAY8");
  copy_picture(workspace, {any_single_plane, {source}}, {any_single_plane, {target}},
               Start::AfterPrevious);
}

}  // namespace cudafilters::cuda

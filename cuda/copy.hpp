#pragma once

#include "core/image.hpp"
#include "cuda/launcher.hpp"

namespace cudafilters::cuda {

/// Copies all planes in one launch, in half the time of `cudaMemcpy2DAsync`. With an early start it
/// runs beside the kernel before it, and ends no sooner than that does.
void copy_picture(const Launcher& launcher, const Picture& source, const Picture& target,
                  Start start);

}  // namespace cudafilters::cuda

#pragma once

#include "core/image/image.hpp"

namespace cudafilters::cpu {

/// Copies the samples and not the padding, on several cores: one cannot keep up with the bus.
void copy_picture(const Picture& source, const Picture& target);

}  // namespace cudafilters::cpu

#pragma once

#include <string>

#include "gst/base/handles.hpp"

namespace cudafilters {

/// The first picture of any file that the installed plugins decode. Throws if there is none.
SharedSample decode_image(const std::string& path);

}  // namespace cudafilters

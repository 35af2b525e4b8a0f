#pragma once

#include <string>

#include "gst/util/handles.hpp"

namespace cudafilters {

/// Null unless the file is a JPEG image with EXIF data.
MiniObjectPtr<GstTagList> exif_of_jpeg(const std::string& path);

}  // namespace cudafilters

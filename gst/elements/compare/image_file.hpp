#pragma once

#include <optional>
#include <string>

#include "core/resize/placement.hpp"
#include "gst/util/handles.hpp"

namespace cudafilters {

struct ImageFile {
  SharedSample picture;
  std::optional<Orientation> orientation;  ///< What makes it upright, if the file says.
};

/// The first picture of any file that the installed plugins decode. Throws if there is none.
ImageFile decode_image(const std::string& path);

}  // namespace cudafilters

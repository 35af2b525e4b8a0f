#include "gst/meta/detections.hpp"

namespace cudafilters {

void attach_detections(GstBuffer* /*buffer*/, const char* /*type*/,
                       std::span<const Rect> /*boxes*/) {}

}  // namespace cudafilters

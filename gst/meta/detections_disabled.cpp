#include "gst/meta/detections.hpp"

namespace cudafilters {

void attach_detections(GstBuffer* /*buffer*/, const char* /*type*/,
                       std::span<const Rect> /*boxes*/) {}

bool copy_analytics(GstMeta* /*meta*/, GstBuffer* /*from*/, GstBuffer* /*to*/) { return false; }

bool move_analytics(GstMeta* /*meta*/, GstBuffer* /*from*/, GstBuffer* /*to*/,
                    const Placement& /*placement*/, const MetaTransform& /*own_transform*/) {
  return false;
}

}  // namespace cudafilters

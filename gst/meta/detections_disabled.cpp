#include "gst/meta/detections.hpp"

namespace cudafilters {

void attach_detections(GstBuffer* /*buffer*/, const char* /*type*/,
                       std::span<const Rect> /*boxes*/) {}

std::vector<Rect> detections_of(GstBuffer* /*buffer*/) { return {}; }
void add_detections(GstBuffer* /*from*/, GstBuffer* /*to*/, std::span<const Rect> /*places*/) {}
void remove_analytics(GstBuffer* /*buffer*/) {}

bool copy_analytics(GstMeta* /*meta*/, GstBuffer* /*from*/, GstBuffer* /*to*/) { return false; }

bool move_analytics(GstMeta* /*meta*/, GstBuffer* /*from*/, GstBuffer* /*to*/,
                    const Placement& /*placement*/, const MetaTransform& /*own_transform*/) {
  return false;
}

}  // namespace cudafilters

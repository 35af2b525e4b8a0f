#include "gst/meta/detections.hpp"

namespace cudafilters {

void attach_detections(GstBuffer* /*buffer*/, const char* /*type*/,
                       std::span<const Rect> /*boxes*/) {}

std::vector<FoundBox> detections_of(GstBuffer* /*buffer*/) { return {}; }
void add_detections(GstBuffer* /*from*/, GstBuffer* /*to*/,
                    std::span<const std::optional<Rect>> /*places*/) {}
bool has_analytics(GstBuffer* /*buffer*/) { return false; }
void remove_analytics(GstBuffer* /*buffer*/) {}
bool has_unreadable_analytics(GstBuffer* /*buffer*/) { return false; }

bool copy_analytics(GstMeta* /*meta*/, GstBuffer* /*from*/, GstBuffer* /*to*/) { return false; }

bool move_analytics(GstMeta* /*meta*/, GstBuffer* /*from*/, GstBuffer* /*to*/,
                    const Placement& /*placement*/, const MetaTransform& /*own_transform*/) {
  return false;
}

}  // namespace cudafilters

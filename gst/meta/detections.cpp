#include "gst/meta/detections.hpp"

#include <gst/analytics/analytics.h>

namespace cudafilters {

void attach_detections(GstBuffer* buffer, const char* type, std::span<const Rect> boxes) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  if (meta == nullptr) {
    // Growing it entry by entry takes cubic time.
    constexpr gsize kBytesPerDetection = 64;
    const gsize room = boxes.size() + 1;
    GstAnalyticsRelationMetaInitParams sizes{room, room * kBytesPerDetection};
    meta = gst_buffer_add_analytics_relation_meta_full(buffer, &sizes);
  }
  for (const Rect& box : boxes) {
    GstAnalyticsODMtd detection{};
    gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_static_string(type), box.x, box.y,
                                           box.width, box.height, 1, &detection);
  }
}

}  // namespace cudafilters

#include "gst/meta/analytics.hpp"

namespace cudafilters {

bool is_analytics(const GstMeta* /*meta*/) { return false; }
bool has_analytics(GstBuffer* /*buffer*/) { return false; }
bool has_unreadable_analytics(GstBuffer* /*buffer*/) { return false; }
std::vector<Detection> detections_of(GstBuffer* /*buffer*/) { return {}; }

void write_analytics(GstBuffer* /*to*/, std::span<const AnalyticsSource> /*sources*/,
                     std::optional<std::span<const Detection>> /*added*/) {}

}  // namespace cudafilters

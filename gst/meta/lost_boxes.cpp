#include "gst/meta/lost_boxes.hpp"

#include <algorithm>
#include <array>

#include "gst/meta/boxes.hpp"
#include "gst/meta/custom.hpp"

namespace cudafilters {
namespace {

constexpr const char* kLostBoxesMeta = "CudaFiltersLostBoxes";

/// Stock scalers read the negative corner of a ROI meta as unsigned, and scale it to beyond this.
constexpr int kFarthestCorner = 4 * kMaxFrameSide;

bool is_garbled(Rect box) {
  return box.width < 0 || box.height < 0 || box.x > kFarthestCorner || box.y > kFarthestCorner;
}

}  // namespace

void register_lost_boxes_meta() {
  std::array<const char*, 1> no_tags{};
  gst_meta_register_custom(
      kLostBoxesMeta, no_tags.data(),
      [](GstBuffer* to, GstCustomMeta* /*meta*/, GstBuffer* /*from*/, GQuark /*type*/,
         gpointer /*data*/, gpointer /*user_data*/) -> gboolean {
        mark_lost_boxes(to);
        return TRUE;
      },
      nullptr, nullptr);
}

void mark_lost_boxes(GstBuffer* buffer) { fields_of(buffer, kLostBoxesMeta); }

bool has_lost_boxes(GstBuffer* buffer) {
  return gst_buffer_get_custom_meta(buffer, kLostBoxesMeta) != nullptr ||
         has_unreadable_analytics(buffer) || std::ranges::any_of(boxes_of(buffer), is_garbled);
}

}  // namespace cudafilters

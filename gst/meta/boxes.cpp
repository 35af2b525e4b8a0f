#include "gst/meta/boxes.hpp"

#include <algorithm>
#include <span>

#include "gst/meta/lost_boxes.hpp"
#include "gst/meta/results.hpp"

namespace cudafilters {
namespace {

std::vector<GstVideoRegionOfInterestMeta*> rois_of(GstBuffer* buffer) {
  std::vector<GstVideoRegionOfInterestMeta*> rois;
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    rois.push_back(reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta));
  }
  return rois;
}

float confidence_of(GstVideoRegionOfInterestMeta* roi) {
  double confidence = 1;
  if (const GstStructure* detection =
          gst_video_region_of_interest_meta_get_param(roi, "detection")) {
    gst_structure_get_double(detection, "confidence", &confidence);
  }
  return static_cast<float>(confidence);
}

}  // namespace

// A corner left of or above the frame is stored as its two's complement.
Rect box_of(const GstVideoRegionOfInterestMeta& roi) {
  const auto length = [](guint value) {
    return static_cast<int>(std::min<guint>(value, G_MAXINT));
  };
  return {static_cast<int>(roi.x), static_cast<int>(roi.y), length(roi.w), length(roi.h)};
}

void add_roi(const GstVideoRegionOfInterestMeta& roi, GstBuffer* to, Rect box) {
  GstVideoRegionOfInterestMeta* copy = gst_buffer_add_video_region_of_interest_meta_id(
      to, roi.roi_type, box.x, box.y, box.width, box.height);
  copy->id = roi.id;
  copy->parent_id = roi.parent_id;
  for (const GList* item = roi.params; item != nullptr; item = item->next) {
    gst_video_region_of_interest_meta_add_param(copy,
                                                gst_structure_copy(GST_STRUCTURE(item->data)));
  }
}

std::vector<FoundBox> found_boxes(GstBuffer* buffer) {
  std::vector<FoundBox> boxes;
  for (auto* roi : rois_of(buffer)) {
    boxes.push_back({box_of(*roi), roi->roi_type, confidence_of(roi)});
  }
  std::ranges::copy(detections_of(buffer), std::back_inserter(boxes));
  return boxes;
}

std::vector<Rect> boxes_of(GstBuffer* buffer) {
  std::vector<Rect> boxes;
  std::ranges::transform(found_boxes(buffer), std::back_inserter(boxes), &FoundBox::box);
  return boxes;
}

bool has_detection_meta(GstBuffer* buffer) {
  return gst_buffer_get_meta(buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) != nullptr ||
         has_analytics(buffer) || has_no_regions(buffer);
}

void add_boxes(GstBuffer* from, GstBuffer* to, const Places& places) {
  const auto rois = rois_of(from);
  for (std::size_t i = 0; i < rois.size(); ++i) {
    if (const std::optional<Rect> place = places[i]) add_roi(*rois[i], to, *place);
  }
  add_detections(from, to, std::span(places).subspan(rois.size()));
  carry_loss_of_boxes(from, to);
}

void remove_boxes(GstBuffer* buffer) {
  for (auto* roi : rois_of(buffer)) gst_buffer_remove_meta(buffer, &roi->meta);
  remove_analytics(buffer);
}

}  // namespace cudafilters

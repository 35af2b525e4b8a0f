#include "gst/meta/tracks.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <map>
#include <vector>

#include "gst/meta/findings.hpp"
#include "gst/meta/roi.hpp"
#include "gst/meta/tally.hpp"

namespace cudafilters {
namespace {

using RoiMeta = GstVideoRegionOfInterestMeta;

void mark_rois(GstBuffer* buffer, std::span<const TrackedBox> boxes) {
  std::multimap<BoxIdentity, RoiMeta*> unmarked;
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    auto* roi = reinterpret_cast<RoiMeta*>(meta);
    if (const Detection found = detection_in(roi); !found.is_predicted) {
      unmarked.emplace(found.identity(), roi);
    }
  }
  for (const TrackedBox& box : boxes) {
    const auto [own, end] = unmarked.equal_range(detection_of(box).identity());
    RoiMeta* roi = own != end ? unmarked.extract(own).mapped() : add_roi(buffer, detection_of(box));
    set_track(roi, box.track, box.is_predicted);
  }
}

}  // namespace

void attach_tracks(GstBuffer* buffer, std::span<const TrackedBox> boxes) {
  if (boxes.empty()) return;
  const auto attach = [&] {
    mark_rois(buffer, boxes);
    add_tracking_entries(buffer, boxes);
  };
  if (std::ranges::none_of(boxes, &TrackedBox::is_predicted)) {
    attach();
    Tally::count(buffer).raise(buffer);
    return;
  }
  Findings findings(buffer);
  // A box of a type that has no search at all would count as a search of the whole frame.
  for (const TrackedBox& box : boxes) {
    if (!box.is_predicted) continue;
    const Search nowhere{name_of_type(box.sighting.type), Rect{}, true};
    if (std::ranges::count(findings.searches(), nowhere.type, &Search::type) == 0) {
      findings.add({}, {&nowhere, 1});
    }
  }
  attach();
  findings.write_evidence_to(buffer);
}

}  // namespace cudafilters

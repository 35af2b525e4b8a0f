#include "tracks.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <functional>
#include <vector>

namespace demo {

void Tracks::watch(GstElement* tracker) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(tracker, "src");
  const auto on_frame = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer self) {
    static_cast<Tracks*>(self)->follow(gst_pad_probe_info_get_buffer(info));
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, on_frame, this, nullptr);
}

void Tracks::follow(GstBuffer* frame) {
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             frame, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    auto* box = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    const GstStructure* tracking = gst_video_region_of_interest_meta_get_param(box, "tracking");
    if (tracking == nullptr) continue;
    guint64 id = 0;
    gboolean is_predicted = FALSE;
    gst_structure_get(tracking, "id", G_TYPE_UINT64, &id, "predicted", G_TYPE_BOOLEAN,
                      &is_predicted, nullptr);
    if (is_predicted != FALSE) continue;
    const Sighting now{static_cast<double>(frame->pts) / GST_SECOND, box->x + box->w / 2,
                       box->y + box->h / 2};
    tracks_.try_emplace(id, Track{now, now}).first->second.last = now;
  }
}

void Tracks::count_crossing(GstMessage* message) {
  if (gst_message_has_name(message, "boxtracker") == FALSE) return;
  gst_structure_get(gst_message_get_structure(message), "forward", G_TYPE_UINT64, &forward_,
                    "backward", G_TYPE_UINT64, &backward_, nullptr);
}

void Tracks::print(std::ostream& out) const {
  constexpr std::size_t kShown = 5;
  std::vector<std::pair<guint64, Track>> longest(tracks_.begin(), tracks_.end());
  std::ranges::stable_sort(longest, std::greater(), [](const auto& numbered) {
    return numbered.second.last.seconds - numbered.second.first.seconds;
  });
  longest.resize(std::min(longest.size(), kShown));
  out << "Tracks:  " << tracks_.size()
      << (tracks_.size() > kShown ? ", of which the longest are\n" : "\n");
  for (const auto& [id, track] : longest) {
    const auto& [first, last] = track;
    out << "  " << id << " from (" << first.x << ", " << first.y << ") at " << first.seconds
        << " s to (" << last.x << ", " << last.y << ") at " << last.seconds << " s\n";
  }
  out << "Count:   " << forward_ << " crossed the middle to the right, and " << backward_
      << " to the left\n";
}

}  // namespace demo

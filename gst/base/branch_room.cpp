#include "gst/base/branch_room.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "gst/base/queue_room.hpp"
#include "gst/util/caps.hpp"
#include "gst/util/pads.hpp"
#include "gst/util/video_format.hpp"

namespace cudafilters {
namespace {

/// Above what any element holds.
constexpr guint64 kMostFrames = 10000;

int frames_in(GstClockTime time, const GstVideoInfo& video) {
  const guint64 frames =
      video.fps_n > 0 ? gst_util_uint64_scale_ceil(time, video.fps_n, video.fps_d * GST_SECOND)
                      : gst_util_uint64_scale_ceil(time, kAssumedFrameRate, GST_SECOND);
  return static_cast<int>(std::min(frames, kMostFrames));
}

bool is_made_by(GstElement* element, std::string_view factory) {
  GstElementFactory* own = element != nullptr ? gst_element_get_factory(element) : nullptr;
  return own != nullptr && GST_OBJECT_NAME(own) == factory;
}

}  // namespace

BranchRoom::BranchRoom(GstPad* sink, GstClockTime delay) {
  if (delay > 0) search_upstream(sink, delay);
}

BranchRoom::~BranchRoom() {
  for (const auto& [queue, frames] : widened_) add_room_to_queue(queue.get(), -frames);
}

void BranchRoom::search_upstream(GstPad* sink, GstClockTime delay) {
  const ObjectPtr<GstPad> peer(gst_pad_get_peer(sink));
  if (!peer) return;
  // Unlike a sink pad, a source pad has its caps before the elements after it see them.
  const CapsPtr caps(gst_pad_get_current_caps(peer.get()));
  GstVideoInfo info;
  if (!caps || !is_raw_video(caps.get()) || gst_video_info_from_caps(&info, caps.get()) == FALSE) {
    return;
  }
  const ObjectPtr<GstElement> element(gst_pad_get_parent_element(peer.get()));
  for_each_pad_across(peer.get(), [&](GstPad* input) {
    if (is_made_by(element.get(), "tee")) {
      for_each_pad_across(input, [&](GstPad* branch) {
        if (branch != peer.get()) widen_first_queues(branch, frames_in(delay, info));
      });
    }
    search_upstream(input, delay);
  });
}

void BranchRoom::widen_first_queues(GstPad* source, int frames) {
  const ObjectPtr<GstPad> peer(gst_pad_get_peer(source));
  if (!peer) return;
  ObjectPtr<GstElement> element(gst_pad_get_parent_element(peer.get()));
  if (!is_made_by(element.get(), "queue")) {
    for_each_pad_across(peer.get(), [&](GstPad* next) { widen_first_queues(next, frames); });
  } else {
    add_room_to_queue(element.get(), frames);
    widened_.push_back({std::move(element), frames});
  }
}

}  // namespace cudafilters

#include "gst/base/branch_room.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <mutex>
#include <string_view>
#include <utility>

#include "gst/util/caps.hpp"
#include "gst/util/pads.hpp"
#include "gst/util/video_format.hpp"

namespace cudafilters {
namespace {

/// Above what any element holds, and low enough that no sum overflows.
constexpr GstClockTime kLongestDelay = 24 * 3600 * GST_SECOND;
constexpr guint64 kMostFrames = 10000;

gint64 frames_in(GstClockTime time, const GstVideoInfo& video) {
  const guint64 frames =
      video.fps_n > 0 ? gst_util_uint64_scale_ceil(time, video.fps_n, video.fps_d * GST_SECOND)
                      : gst_util_uint64_scale_ceil(time, kAssumedFrameRate, GST_SECOND);
  return static_cast<gint64>(std::min(frames, kMostFrames));
}

bool is_made_by(GstElement* element, std::string_view factory) {
  GstElementFactory* own = element != nullptr ? gst_element_get_factory(element) : nullptr;
  return own != nullptr && GST_OBJECT_NAME(own) == factory;
}

bool is_leaky(GstElement* queue) {
  gint leaky = 0;
  g_object_get(queue, "leaky", &leaky, nullptr);
  return leaky != 0;
}

/// Several elements may add to one limit, so the queue keeps their sum.
gint64& sum_added_to(GstElement* queue, const char* limit) {
  g_autofree gchar* key = g_strconcat("cudafilters-added-to-", limit, nullptr);
  if (g_object_get_data(G_OBJECT(queue), key) == nullptr) {
    g_object_set_data_full(G_OBJECT(queue), key, g_new0(gint64, 1), g_free);
  }
  return *static_cast<gint64*>(g_object_get_data(G_OBJECT(queue), key));
}

template <class Value, class Spec>
void add_to_limit(GstElement* queue, const char* limit, gint64 more) {
  // Setting a property runs the application's handlers, which may stop an element.
  static std::recursive_mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto* spec =
      reinterpret_cast<const Spec*>(g_object_class_find_property(G_OBJECT_GET_CLASS(queue), limit));
  const auto with = [&](guint64 added) {
    const guint64 value = spec->default_value + added;
    return value <= spec->maximum ? static_cast<Value>(value) : Value{0};  // That is no limit.
  };
  gint64& added = sum_added_to(queue, limit);
  const Value expected = with(std::exchange(added, added + more));
  Value found = 0;
  g_object_get(queue, limit, &found, nullptr);
  if (found == expected) g_object_set(queue, limit, with(added), nullptr);
}

void add_to_limits(GstElement* queue, gint64 buffers, gint64 bytes, gint64 time) {
  add_to_limit<guint, GParamSpecUInt>(queue, "max-size-buffers", buffers);
  add_to_limit<guint, GParamSpecUInt>(queue, "max-size-bytes", bytes);
  add_to_limit<guint64, GParamSpecUInt64>(queue, "max-size-time", time);
}

}  // namespace

BranchRoom::BranchRoom(GstPad* sink, GstClockTime delay) {
  if (delay > 0) search_upstream(sink, std::min(delay, kLongestDelay));
}

BranchRoom::~BranchRoom() {
  for (const auto& [queue, room] : widened_) {
    add_to_limits(queue.get(), -room.buffers, -room.bytes, -room.time);
  }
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
      const gint64 frames = frames_in(delay, info);
      // Buffers may be padded.
      const Room room{frames, 2 * frames * static_cast<gint64>(info.size),
                      static_cast<gint64>(delay)};
      for_each_pad_across(input, [&](GstPad* branch) {
        if (branch != peer.get()) widen_first_queues(branch, room);
      });
    }
    search_upstream(input, delay);
  });
}

void BranchRoom::widen_first_queues(GstPad* source, Room room) {
  const ObjectPtr<GstPad> peer(gst_pad_get_peer(source));
  if (!peer) return;
  ObjectPtr<GstElement> element(gst_pad_get_parent_element(peer.get()));
  if (!is_made_by(element.get(), "queue")) {
    for_each_pad_across(peer.get(), [&](GstPad* next) { widen_first_queues(next, room); });
  } else if (!is_leaky(element.get())) {
    add_to_limits(element.get(), room.buffers, room.bytes, room.time);
    widened_.push_back({std::move(element), room});
  }
}

}  // namespace cudafilters

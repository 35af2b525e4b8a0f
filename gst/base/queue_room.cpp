// What a frame weighs against the limits on bytes and time shows only once frames come. So a queue
// stays untouched until it is full, and from then on counts buffers alone.
#include "gst/base/queue_room.hpp"

#include <mutex>
#include <optional>

namespace cudafilters {
namespace {

struct Amount {
  guint buffers = 0;
  guint bytes = 0;
  guint64 time = 0;

  bool operator==(const Amount&) const = default;
};

Amount limits_of(GstElement* queue) {
  Amount limits;
  g_object_get(queue, "max-size-buffers", &limits.buffers, "max-size-bytes", &limits.bytes,
               "max-size-time", &limits.time, nullptr);
  return limits;
}

void set_limits(GstElement* queue, Amount limits) {
  g_object_set(queue, "max-size-buffers", limits.buffers, "max-size-bytes", limits.bytes,
               "max-size-time", limits.time, nullptr);
}

Amount default_limits_of(GstElement* queue) {
  const auto usual = [&](const char* name) {
    return g_param_spec_get_default_value(
        g_object_class_find_property(G_OBJECT_GET_CLASS(queue), name));
  };
  return {g_value_get_uint(usual("max-size-buffers")), g_value_get_uint(usual("max-size-bytes")),
          g_value_get_uint64(usual("max-size-time"))};
}

/// Its buffers, if it blocks at `limits`.
std::optional<guint> count_when_full(GstElement* queue, Amount limits) {
  Amount level;
  gint leaky = 0;
  g_object_get(queue, "current-level-buffers", &level.buffers, "current-level-bytes", &level.bytes,
               "current-level-time", &level.time, "leaky", &leaky, nullptr);
  const bool is_full =
      level.buffers >= limits.buffers || level.bytes >= limits.bytes || level.time >= limits.time;
  return is_full && leaky == 0 ? std::optional(level.buffers) : std::nullopt;
}

/// It belongs to its queue.
class Room {
 public:
  static Room& of(GstElement* queue) {
    constexpr const char* kKey = "cudafilters-room";
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (gpointer known = g_object_get_data(G_OBJECT(queue), kKey)) {
      return *static_cast<Room*>(known);
    }
    auto* room = new Room;
    g_object_set_data_full(G_OBJECT(queue), kKey, room,
                           [](gpointer own) { delete static_cast<Room*>(own); });
    g_signal_connect(queue, "overrun",
                     G_CALLBACK(+[](GstElement* full, Room* own) { own->add(full, 0); }), room);
    return *room;
  }

  void add(GstElement* queue, int frames) {
    // The application's handlers must not run under the lock.
    g_object_freeze_notify(G_OBJECT(queue));
    change_limits(queue, frames);
    g_object_thaw_notify(G_OBJECT(queue));
  }

 private:
  void change_limits(GstElement* queue, int frames) {
    const std::scoped_lock lock(mutex_);
    const Amount usual = default_limits_of(queue);
    const auto wanted = [&] { return capacity_ ? Amount{.buffers = *capacity_ + added_} : usual; };
    const Amount before = wanted();
    added_ += frames;
    if (added_ == 0) capacity_.reset();
    if (limits_of(queue) != before) return;
    if (added_ > 0 && !capacity_) capacity_ = count_when_full(queue, usual);
    if (wanted() != before) set_limits(queue, wanted());
  }

  std::mutex mutex_;
  guint added_ = 0;
  std::optional<guint> capacity_;  ///< In buffers, at its default limits.
};

}  // namespace

void add_room_to_queue(GstElement* queue, int frames) { Room::of(queue).add(queue, frames); }

}  // namespace cudafilters

#include "gst/elements/resize/round_trip.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/util/error.hpp"
#include "gst/meta/carry.hpp"
#include "gst/meta/results.hpp"
#include "gst/util/colorimetry.hpp"

namespace cudafilters {
namespace {

/// The buffers that nobody has asked the pool to keep at hand. Empty if it has no maximum.
std::optional<guint> spare_buffers(GstBufferPool* pool) {
  const StructurePtr config(gst_buffer_pool_get_config(pool));
  guint least = 0;
  guint most = 0;
  gst_buffer_pool_config_get_params(config.get(), nullptr, nullptr, &least, &most);
  return most > 0 ? std::optional(most - std::clamp(least, 1U, most)) : std::nullopt;
}

/// A buffer that shares another's memory holds that one back too.
GstBufferPool* pool_behind(GstBuffer* buffer) {
  while (buffer->pool == nullptr) {
    const GstMeta* parent = gst_buffer_get_meta(buffer, GST_PARENT_BUFFER_META_API_TYPE);
    if (parent == nullptr) return nullptr;
    buffer = reinterpret_cast<const GstParentBufferMeta*>(parent)->buffer;
  }
  return buffer->pool;
}

BufferPtr detached_copy(Frame& frame) {
  BufferPtr copy = std::move(frame.staged);
  if (copy) {
    copy = make_writable(std::move(copy));
  } else {
    copy.reset(gst_buffer_copy_region(
        frame.buffer.get(), combine(GST_BUFFER_COPY_MEMORY, GST_BUFFER_COPY_DEEP), 0, -1));
    if (!copy) throw std::bad_alloc();
    if (GstVideoMeta* layout = gst_buffer_get_video_meta(frame.buffer.get())) {
      gst_buffer_add_video_meta_full(copy.get(), layout->flags, layout->format, layout->width,
                                     layout->height, layout->n_planes, std::data(layout->offset),
                                     std::data(layout->stride));
    }
  }
  carry_metadata(frame.buffer.get(), copy.get(),
                 Geometry::unchanged(frame.format.info(), frame.format.info()));
  return copy;
}

/// A pool has one, and each of its buffers that rides along has a copy.
using Ticket = std::shared_ptr<bool>;
constexpr const char* kTicket = "cudafilters-ticket";

void free_ticket(gpointer ticket) { delete static_cast<Ticket*>(ticket); }

/// Null if `spare` of them are out. The pool keeps the count, since branches of a tee share it.
Ticket ticket_from(GstBufferPool* pool, guint spare) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto* ticket = static_cast<Ticket*>(g_object_get_data(G_OBJECT(pool), kTicket));
  if (ticket == nullptr) {
    ticket = new Ticket(std::make_shared<bool>());
    g_object_set_data_full(G_OBJECT(pool), kTicket, ticket, free_ticket);
  }
  return std::cmp_greater(ticket->use_count(), spare) ? nullptr : *ticket;
}

/// `frame`'s own buffer, or a copy if its pool could otherwise run dry.
BufferPtr rider_for(Frame& frame) {
  GstBufferPool* pool = pool_behind(frame.buffer.get());
  const std::optional<guint> spare = pool != nullptr ? spare_buffers(pool) : std::nullopt;
  if (!spare) return share(frame.buffer.get());
  Ticket ticket = ticket_from(pool, *spare);
  if (!ticket) return detached_copy(frame);

  // The pool's own buffers are never freed, so one that stands in for it holds the ticket.
  BufferPtr rider = stand_in_for(frame.buffer.get());
  gst_mini_object_set_qdata(GST_MINI_OBJECT(rider.get()), g_quark_from_static_string(kTicket),
                            new Ticket(std::move(ticket)), free_ticket);
  return rider;
}

}  // namespace

void keep_source(Frame frame, const GstCaps* caps, const Placement& placement, Size resized,
                 GstBuffer* result) {
  CapsPtr stored(gst_caps_copy(caps));
  const Size size = frame.format.size();
  // With a crop meta the frame can be larger than its caps said, and would imply other colours.
  if (size != VideoFormat(caps).size() && frame.format.format().model == ColorModel::Yuv) {
    gst_caps_set_simple(stored.get(), "colorimetry", G_TYPE_STRING,
                        name_of(frame.format.info().colorimetry).c_str(), nullptr);
  }
  gst_caps_set_simple(stored.get(), "width", G_TYPE_INT, size.width, "height", G_TYPE_INT,
                      size.height, nullptr);
  BufferPtr kept = rider_for(frame);
  attach_source(result,
                {std::move(kept), std::move(frame.staged), std::move(stored), placement, resized});
}

void RestoredCaps::widen(GstStructure* caps) {
  for (int i = gst_structure_n_fields(caps) - 1; i >= 0; --i) {
    const char* field = gst_structure_nth_field_name(caps, i);
    if (std::string_view(field) != "framerate") gst_structure_remove_field(caps, field);
  }
}

bool RestoredCaps::look_at(GstBuffer* buffer) {
  const CapsPtr before = std::exchange(original_, source_of(buffer).caps);
  return !before || gst_caps_is_strictly_equal(before.get(), original_.get()) == FALSE;
}

CapsPtr RestoredCaps::choose(CapsPtr candidates) const {
  if (!known()) return candidates;
  CapsPtr wanted(gst_caps_copy(original_.get()));
  gst_caps_set_features_simple(wanted.get(), gst_caps_features_new_any());
  gst_structure_remove_field(gst_caps_get_structure(wanted.get(), 0), "framerate");
  wanted = with_completed_colorimetry(std::move(wanted));
  CapsPtr fitting(
      gst_caps_intersect_full(candidates.get(), wanted.get(), GST_CAPS_INTERSECT_FIRST));
  if (gst_caps_is_empty(fitting.get()) == FALSE) {
    return preferring_colorimetry_of(original_.get(), std::move(fitting));
  }
  g_autofree gchar* text = gst_structure_to_string(gst_caps_get_structure(wanted.get(), 0));
  throw Error(Error::Kind::Settings, "Downstream does not take the original frame, which is ", text,
              " Put a videoconvert or another cudaresize after this element.");
}

Frame restore(Source source, const Frame& resized) {
  const Size size = resized.format.size();
  if (size != source.resized) {
    throw Error(Error::Kind::Input, "The frame was resized to ", source.resized.width, "x",
                source.resized.height, ", and has come back as ", size.width, "x", size.height,
                ". Do not change its size between keep-source and restore.");
  }
  if (source.rearranged) {
    throw Error(
        Error::Kind::Input,
        "The frame was cropped, padded, flipped or rotated between keep-source and restore, "
        "so its boxes cannot be mapped back. Do that in the element that keeps the source.");
  }
  if (source.hidden) {
    throw Error(
        Error::Kind::Input,
        "The frame was blurred between keep-source and restore, and its original would come "
        "out sharp. Put the cudagauss after restore.");
  }
  const VideoFormat format(source.caps.get());
  const Geometry back{resized.format.info(), format.info(), source.placement.inverse()};
  Findings found(resized.buffer.get());
  found.return_to(Findings(source.buffer.get()), back);

  Frame result(stand_in_for(source.buffer.get(), found), format);
  // It is still in use until the result is freed, so it has to count as riding.
  gst_buffer_add_parent_buffer_meta(result.buffer.get(), source.buffer.get());
  move_regions(resized.buffer.get(), result.buffer.get(), back.placement, format.size());
  gst_buffer_copy_into(result.buffer.get(), resized.buffer.get(), GST_BUFFER_COPY_TIMESTAMPS, 0,
                       -1);
  if (source.staged) result.staged = whole_picture(std::move(source.staged), format.info());
  return result;
}

}  // namespace cudafilters

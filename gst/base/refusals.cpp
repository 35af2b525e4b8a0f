#include "gst/base/refusals.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "core/image/image.hpp"
#include "core/util/error.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

/// Null unless `query` asked about caps and got none.
const GstCaps* refused_by(GstQuery* query) {
  GstCaps* asked = nullptr;
  if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS) {
    gboolean accepted = FALSE;
    gst_query_parse_accept_caps_result(query, &accepted);
    if (accepted == FALSE) gst_query_parse_accept_caps(query, &asked);
  } else if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
    GstCaps* possible = nullptr;
    gst_query_parse_caps_result(query, &possible);
    if (gst_caps_is_empty(possible) != FALSE) gst_query_parse_caps(query, &asked);
  }
  return asked;
}

/// Whether `taken` allows that value of a field.
bool allows(const GstCaps* taken, const char* field, const char* value) {
  const CapsPtr caps(gst_caps_new_simple("video/x-raw", field, G_TYPE_STRING, value, nullptr));
  return gst_caps_can_intersect(caps.get(), taken) != FALSE;
}

/// The video that `taken` refuses for its format or interlacing. `gst_caps_subtract` would take
/// milliseconds for lists of this length.
CapsPtr all_but(const GstCaps* taken) {
  guint count = 0;
  const GstVideoFormat* known = gst_video_formats_raw(&count);
  std::vector<GstVideoFormat> formats(known, known + count);
  const GValue* names = gst_structure_get_value(gst_caps_get_structure(taken, 0), "format");
  for (guint i = 0; i < gst_value_list_get_size(names); ++i) {
    const char* name = g_value_get_string(gst_value_list_get_value(names, i));
    std::erase(formats, gst_video_format_from_string(name));
  }
  CapsPtr refused(gst_video_make_raw_caps(formats.data(), static_cast<guint>(formats.size())));
  gst_caps_append(refused.get(), gst_caps_new_empty_simple("video/x-bayer"));
  if (!allows(taken, "interlace-mode", "interleaved")) {
    gst_caps_append(refused.get(),
                    gst_caps_from_string("video/x-raw,interlace-mode={interleaved,mixed}"));
  }
  return refused;
}

/// Whether the chain that leads to `sink` still lacks a link, so that no stream can be negotiating.
bool is_being_linked(GstPad* sink) {
  for (ObjectPtr<GstPad> pad(GST_PAD(gst_object_ref(sink)));;) {
    const ObjectPtr<GstPad> peer(gst_pad_get_peer(pad.get()));
    if (!peer) return true;
    const ObjectPtr<GstObject> owner(gst_object_get_parent(GST_OBJECT(peer.get())));
    if (GST_IS_PAD(owner.get())) {
      pad.reset(GST_PAD(gst_object_ref(owner.get())));
    } else {
      pad.reset(owner ? gst_element_get_static_pad(GST_ELEMENT(owner.get()), "sink") : nullptr);
    }
    if (!pad) return false;
  }
}

}  // namespace

// The pad refuses such caps before its event function sees them.
Refusals::Refusals(GstPad* sink, GstPad* source)
    : sink_(sink), taken_(gst_pad_get_pad_template_caps(source)) {
  const GstPadProbeCallback watch = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer data) {
    if (GstEvent* event = gst_pad_probe_info_get_event(info);
        GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
      auto& self = *static_cast<Refusals*>(data);
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      self.note_refusal({});
      self.explain(self.cause_in(caps));
    }
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(sink, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch, this, nullptr);
}

void Refusals::review_answer(GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS && is_being_linked(sink_)) {
    let_link(query);
    return;
  }
  const std::string cause = cause_in(refused_by(query));
  if (cause.empty()) return;
  if (cause_upstream() == cause && GST_PAD_IS_ACTIVE(sink_)) {
    explain(cause);
    return;
  }
  if (!is_in_pipeline(cause)) return;
  note_refusal(cause);
  // A stream that has reached the link can no longer be led another way.
  const ObjectPtr<GstPad> peer(gst_pad_get_peer(sink_));
  const EventPtr stream_start(peer ? gst_pad_get_sticky_event(peer.get(), GST_EVENT_STREAM_START, 0)
                                   : nullptr);
  if (stream_start && gst_pad_has_current_caps(sink_) == FALSE) explain(cause);
}

void Refusals::review_offer(GstQuery* query) const {
  if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS) return;
  GstCaps* filter = nullptr;
  GstCaps* answer = nullptr;
  gst_query_parse_caps(query, &filter);
  gst_query_parse_caps_result(query, &answer);
  if (gst_caps_is_empty(answer) == FALSE || cause_upstream().empty()) return;
  const CapsPtr offer(filter != nullptr ? gst_caps_intersect(filter, taken_.get())
                                        : gst_caps_ref(taken_.get()));
  gst_query_set_caps_result(query, offer.get());
}

void Refusals::explain_failure() {
  std::unique_lock lock(mutex_);
  const std::string cause = std::exchange(refused_, {});
  lock.unlock();
  explain(cause);
  lock.lock();
  explained_.clear();
}

// An upstream that can change a field asks with a range or a list, which is no cause.
std::string Refusals::cause_in(const GstStructure* fields) const {
  if (gst_structure_has_name(fields, "video/x-bayer") != FALSE) {
    return "Bayer video is refused. Put a bayer2rgb first.";
  }
  if (gst_structure_has_name(fields, "video/x-raw") == FALSE) return {};
  const char* mode = gst_structure_get_string(fields, "interlace-mode");
  if (mode != nullptr && !allows(taken_.get(), "interlace-mode", mode)) {
    return "Interlaced video is refused. Put a deinterlace first.";
  }
  const char* format = gst_structure_get_string(fields, "format");
  if (format != nullptr && !allows(taken_.get(), "format", format)) {
    return concat("The format ", format, " is refused. Put a videoconvert first.");
  }
  Size size;
  if (gst_structure_get(fields, "width", G_TYPE_INT, &size.width, "height", G_TYPE_INT,
                        &size.height, nullptr) != FALSE &&
      std::max(size.width, size.height) > kMaxFrameSide) {
    return concat("Frames of ", size.width, "x", size.height,
                  " are refused: no side may be longer than ", kMaxFrameSide,
                  ". Put a videoscale or a videocrop first.");
  }
  return {};
}

std::string Refusals::cause_in(const GstCaps* caps) const {
  std::string cause;
  for (guint i = caps != nullptr ? gst_caps_get_size(caps) : 0; i-- > 0;) {
    cause = cause_in(gst_caps_get_structure(caps, i));
    if (cause.empty()) break;
  }
  return cause;
}

/// Empty if upstream has anything else to offer.
std::string Refusals::cause_upstream() const {
  return cause_in(CapsPtr(gst_pad_peer_query_caps(sink_, nullptr)).get());
}

/// Whether some pad has caps that are refused for that cause.
bool Refusals::is_in_pipeline(const std::string& cause) const {
  const ObjectPtr<GstElement> pipeline = pipeline_of(GST_PAD_PARENT(sink_));
  if (!GST_IS_BIN(pipeline.get())) return false;
  using Test = std::function<bool(GstPad*)>;
  Test has_cause = [&](GstPad* pad) {
    return cause_in(CapsPtr(gst_pad_get_current_caps(pad)).get()) == cause;
  };

  const GCompareFunc differs = [](gconstpointer item, gconstpointer test) -> gint {
    const GstElementForeachPadFunc lacks = [](GstElement* /*element*/, GstPad* pad, gpointer own) {
      return static_cast<gboolean>(!(*static_cast<Test*>(own))(pad));
    };
    GstElement* element = GST_ELEMENT(g_value_get_object(static_cast<const GValue*>(item)));
    Test own = *static_cast<const Test*>(test);
    return static_cast<gint>(element->numpads == 0 ||
                             gst_element_foreach_pad(element, lacks, &own) != FALSE);
  };
  g_autoptr(GstIterator) elements = gst_bin_iterate_recurse(GST_BIN(pipeline.get()));
  g_auto(GValue) found = G_VALUE_INIT;
  return gst_iterator_find_custom(elements, differs, &found, &has_cause) != FALSE;
}

/// A link that fails can tell nobody why, so until it is made the answer includes what is refused.
void Refusals::let_link(GstQuery* query) const {
  GstCaps* filter = nullptr;
  GstCaps* answer = nullptr;
  gst_query_parse_caps(query, &filter);
  gst_query_parse_caps_result(query, &answer);
  CapsPtr refused = all_but(taken_.get());
  if (filter != nullptr) refused.reset(gst_caps_intersect(filter, refused.get()));
  const CapsPtr both(gst_caps_copy(answer));
  gst_caps_append(both.get(), refused.release());
  gst_query_set_caps_result(query, both.get());
}

void Refusals::note_refusal(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  refused_ = cause;
}

void Refusals::explain(const std::string& cause) {
  std::unique_lock lock(mutex_);
  // Caps that are refused are sent again.
  if (cause.empty() || std::exchange(explained_, cause) == cause) return;
  lock.unlock();
  post_error(GST_PAD_PARENT(sink_), Error(Error::Kind::Input, cause));
}

}  // namespace cudafilters

#include "gst/base/size_limit.hpp"

#include <algorithm>
#include <optional>

#include "core/image/format.hpp"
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

/// An upstream that can scale asks with a range, which is no size.
std::optional<Size> excessive_size_in(const GstCaps* caps) {
  Size size;
  if (caps == nullptr || gst_caps_get_size(caps) == 0 ||
      gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &size.width, "height",
                        G_TYPE_INT, &size.height, nullptr) == FALSE ||
      std::max(size.width, size.height) <= kMaxFrameSide) {
    return std::nullopt;
  }
  return size;
}

gboolean has_other_size(GstElement* /*element*/, GstPad* pad, gpointer size) {
  const CapsPtr caps(gst_pad_get_current_caps(pad));
  return static_cast<gboolean>(excessive_size_in(caps.get()) != *static_cast<Size*>(size));
}

/// Whether a pad in `pipeline` has caps of that size.
bool has_frames_of(GstBin* pipeline, Size size) {
  const GCompareFunc differs = [](gconstpointer item, gconstpointer wanted) -> gint {
    GstElement* element = GST_ELEMENT(g_value_get_object(static_cast<const GValue*>(item)));
    Size sought = *static_cast<const Size*>(wanted);
    return static_cast<gint>(element->numpads == 0 ||
                             gst_element_foreach_pad(element, has_other_size, &sought) != FALSE);
  };
  g_autoptr(GstIterator) elements = gst_bin_iterate_recurse(pipeline);
  g_auto(GValue) found = G_VALUE_INIT;
  return gst_iterator_find_custom(elements, differs, &found, &size) != FALSE;
}

}  // namespace

// The pad refuses such caps before its event function sees them.
SizeLimit::SizeLimit(GstPad* sink) : sink_(sink) {
  const GstPadProbeCallback watch = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer self) {
    if (GstEvent* event = gst_pad_probe_info_get_event(info);
        GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      static_cast<SizeLimit*>(self)->check_caps(caps);
    }
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(sink, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch, this, nullptr);
}

void SizeLimit::note_answer(GstQuery* query) {
  const std::optional<Size> size = excessive_size_in(refused_by(query));
  if (!size) return;
  const ObjectPtr<GstElement> pipeline = pipeline_of(GST_PAD_PARENT(sink_));
  if (!GST_IS_BIN(pipeline.get()) || !has_frames_of(GST_BIN(pipeline.get()), *size)) return;
  refused_ = *size;
  // A stream that has reached the pad can no longer be led another way.
  const EventPtr stream_start(gst_pad_get_sticky_event(sink_, GST_EVENT_STREAM_START, 0));
  if (stream_start && gst_pad_has_current_caps(sink_) == FALSE) explain(*size);
}

void SizeLimit::explain_failure() {
  if (const Size size = refused_.exchange({}); size != Size{}) explain(size);
  explained_ = Size{};
}

void SizeLimit::check_caps(const GstCaps* caps) {
  refused_ = Size{};
  if (const auto size = excessive_size_in(caps)) explain(*size);
}

void SizeLimit::explain(Size size) {
  // Caps that are refused are sent again.
  if (explained_.exchange(size) == size) return;
  post_error(GST_PAD_PARENT(sink_),
             Error(Error::Kind::Input, "Frames of ", size.width, "x", size.height,
                   " are refused: no side may be longer than ", kMaxFrameSide,
                   ". Put a videoscale or a videocrop first."));
}

}  // namespace cudafilters

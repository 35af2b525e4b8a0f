#include "gst/base/size_limit.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "gst/base/errors.hpp"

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

}  // namespace

void SizeLimit::explain(GstElement* element, GstQuery* query) {
  const GstCaps* refused = refused_by(query);
  if (refused == nullptr || gst_caps_get_size(refused) == 0) return;
  // An upstream that can scale asks with a range, and is not refused.
  int width = 0;
  int height = 0;
  if (gst_structure_get(gst_caps_get_structure(refused, 0), "width", G_TYPE_INT, &width, "height",
                        G_TYPE_INT, &height, nullptr) == FALSE ||
      std::max(width, height) <= kMaxFrameSide) {
    return;
  }
  const auto size = static_cast<std::uint64_t>(width) << 32 | static_cast<std::uint32_t>(height);
  if (explained_.exchange(size) == size) return;
  post_error(element, Error(Error::Kind::Input, "Frames of ", width, "x", height,
                            " are refused: no side may be longer than ", kMaxFrameSide,
                            ". Put a videoscale or a videocrop first."));
}

}  // namespace cudafilters

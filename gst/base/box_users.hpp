// How an element that makes boxes learns that a later one works on them.
#pragma once

#include <gst/gst.h>

#include "gst/util/handles.hpp"

namespace cudafilters {

inline constexpr const char* kBoxUserQuery = "CudaFiltersBoxUser";

/// Other elements pass the query on, to every branch.
inline bool has_box_user_behind(GstPad* source) {
  const MiniObjectPtr<GstQuery> query(
      gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(kBoxUserQuery)));
  return gst_pad_peer_query(source, query.get()) != FALSE;
}

inline bool asks_for_box_user(GstQuery* query) {
  const GstStructure* fields = gst_query_get_structure(query);
  return GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM && fields != nullptr &&
         gst_structure_has_name(fields, kBoxUserQuery) != FALSE;
}

}  // namespace cudafilters

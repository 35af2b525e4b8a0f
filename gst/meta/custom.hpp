// What our GstCustomMetas share.
#pragma once

#include <gst/gst.h>

namespace cudafilters {

/// Adds the meta if the buffer has none.
inline GstStructure* fields_of(GstBuffer* buffer, const char* name) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, name);
  return gst_custom_meta_get_structure(meta != nullptr ? meta
                                                       : gst_buffer_add_custom_meta(buffer, name));
}

inline GstStructure* copy_fields(GstCustomMeta* meta, GstBuffer* to) {
  const GstStructure* source = gst_custom_meta_get_structure(meta);
  GstStructure* target = fields_of(to, gst_structure_get_name(source));
  for (int i = 0; i < gst_structure_n_fields(source); ++i) {
    const char* field = gst_structure_nth_field_name(source, i);
    gst_structure_set_value(target, field, gst_structure_get_value(source, field));
  }
  return target;
}

}  // namespace cudafilters

// What the code for our metas shares.
#pragma once

#include <gst/gst.h>

#include <cstring>
#include <functional>
#include <vector>

namespace cudafilters {

inline void remove_metas(GstBuffer* buffer, std::function<bool(const GstMeta*)> unwanted) {
  gst_buffer_foreach_meta(
      buffer,
      [](GstBuffer* /*buffer*/, GstMeta** meta, gpointer test) -> gboolean {
        if ((*static_cast<decltype(unwanted)*>(test))(*meta)) *meta = nullptr;
        return TRUE;
      },
      &unwanted);
}

/// GStreamer's own lookup by name takes a lock that all streams share.
inline GstCustomMeta* next_custom_meta(GstBuffer* buffer, gpointer& state, const char* name) {
  while (GstMeta* meta = gst_buffer_iterate_meta(buffer, &state)) {
    if (std::strcmp(g_type_name(meta->info->type), name) == 0) {
      return reinterpret_cast<GstCustomMeta*>(meta);
    }
  }
  return nullptr;
}

/// Null if the buffer has none of that name.
inline GstCustomMeta* custom_meta(GstBuffer* buffer, const char* name) {
  gpointer state = nullptr;
  return next_custom_meta(buffer, state, name);
}

inline void remove_custom_meta(GstBuffer* buffer, const char* name) {
  if (GstCustomMeta* meta = custom_meta(buffer, name)) gst_buffer_remove_meta(buffer, &meta->meta);
}

/// Of a further meta of that name.
inline GstStructure* add_fields(GstBuffer* buffer, const char* name) {
  return gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, name));
}

inline std::vector<const GstStructure*> all_fields_of(GstBuffer* buffer, const char* name) {
  std::vector<const GstStructure*> all;
  gpointer state = nullptr;
  while (GstCustomMeta* meta = next_custom_meta(buffer, state, name)) {
    all.push_back(gst_custom_meta_get_structure(meta));
  }
  return all;
}

/// Adds the meta if the buffer has none.
inline GstStructure* fields_of(GstBuffer* buffer, const char* name) {
  GstCustomMeta* meta = custom_meta(buffer, name);
  return meta != nullptr ? gst_custom_meta_get_structure(meta) : add_fields(buffer, name);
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

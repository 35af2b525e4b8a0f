#include "gst/meta/box_types.hpp"

#include <span>

namespace cudafilters {
namespace {

constexpr const char* kField = "types";

std::string folded(const char* text) {
  constexpr const char* kWrapping = " \t\r\n'()";
  g_autofree gchar* valid = g_utf8_make_valid(text, -1);
  g_autofree gchar* lower = g_utf8_casefold(valid, -1);
  std::string name = lower;
  name.erase(name.find_last_not_of(kWrapping) + 1);
  return name.erase(0, name.find_first_not_of(kWrapping));
}

}  // namespace

std::string name_of_type(GQuark type) {
  const std::string name = type != 0 ? folded(g_quark_to_string(type)) : "";
  return name.empty() ? kAnyType : name;
}

TypeNames names_in(const char* list) {
  TypeNames names;
  g_auto(GStrv) parts = g_strsplit_set(list, ",;<>{}[]\"", -1);
  for (const gchar* part : std::span(parts, g_strv_length(parts))) names.insert(folded(part));
  names.erase("");
  return names;
}

TypeNames types_in(const GstStructure* fields) {
  if (const char* list = gst_structure_get_string(fields, kField)) return names_in(list);
  if (gst_structure_has_field(fields, kField) == FALSE) return {kAnyType};
  TypeNames names;
  if (gst_structure_has_field_typed(fields, kField, GST_TYPE_ARRAY) == FALSE) return names;
  const GValue* array = gst_structure_get_value(fields, kField);
  for (guint i = 0; i < gst_value_array_get_size(array); ++i) {
    const GValue* item = gst_value_array_get_value(array, i);
    if (G_VALUE_TYPE(item) == G_TYPE_STRING && g_value_get_string(item) != nullptr) {
      names.insert(folded(g_value_get_string(item)));
    }
  }
  return names;
}

void set_types(GstStructure* fields, const TypeNames& types) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, types.size());
  for (const std::string& type : types) {
    GValue item = G_VALUE_INIT;
    g_value_set_string(g_value_init(&item, G_TYPE_STRING), type.c_str());
    gst_value_array_append_and_take_value(&array, &item);
  }
  gst_structure_take_value(fields, kField, &array);
}

}  // namespace cudafilters

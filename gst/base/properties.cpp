#include "gst/base/properties.hpp"

#include <limits>

#include "core/util/error.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

GParamFlags flags_of(const PropertyInfo& info, bool scalar = true) {
  if (info.changes == Changes::Never) return combine(G_PARAM_READABLE, G_PARAM_STATIC_STRINGS);
  const GParamFlags writable = combine(G_PARAM_READWRITE, G_PARAM_STATIC_STRINGS);
  if (info.changes == Changes::UpToReady) return combine(writable, GST_PARAM_MUTABLE_READY);
  const bool controllable = scalar && info.changes == Changes::WhilePlaying;
  return combine(writable, GST_PARAM_MUTABLE_PLAYING, controllable ? GST_PARAM_CONTROLLABLE : 0);
}

double number_in(const GValue* value) {
  GValue number = G_VALUE_INIT;
  g_value_init(&number, G_TYPE_DOUBLE);
  const bool numeric = g_value_transform(value, &number) != FALSE;
  return numeric ? g_value_get_double(&number) : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

GType register_enum(const char* type_name, std::vector<GEnumValue> values) {
  values.push_back({});
  const gsize bytes = values.size() * sizeof(GEnumValue);
  return g_enum_register_static(type_name,
                                static_cast<GEnumValue*>(g_memdup2(values.data(), bytes)));
}

GParamSpec* make_spec(const PropertyInfo& info, bool initial) {
  return g_param_spec_boolean(info.name, info.nick, info.description, initial ? TRUE : FALSE,
                              flags_of(info));
}

GParamSpec* make_spec(const PropertyInfo& info, guint initial) {
  return g_param_spec_uint(info.name, info.nick, info.description, 0, G_MAXUINT, initial,
                           flags_of(info));
}

GParamSpec* make_spec(const PropertyInfo& info, int initial, int least, int most) {
  return g_param_spec_int(info.name, info.nick, info.description, least, most, initial,
                          flags_of(info));
}

GParamSpec* make_spec(const PropertyInfo& info, double initial, double least, double most) {
  return g_param_spec_double(info.name, info.nick, info.description, least, most, initial,
                             flags_of(info));
}

GParamSpec* make_spec(const PropertyInfo& info, guint64 initial, guint64 least, guint64 most) {
  return g_param_spec_uint64(info.name, info.nick, info.description, least, most, initial,
                             flags_of(info));
}

GParamSpec* make_spec(const PropertyInfo& info, const std::string& initial) {
  return g_param_spec_string(info.name, info.nick, info.description,
                             initial.empty() ? nullptr : initial.c_str(), flags_of(info, false));
}

// With an element spec GObject would ignore a bad array, and the pipeline would run on without it.
GParamSpec* make_spec(const PropertyInfo& info, const std::vector<double>& /*initial*/) {
  return gst_param_spec_array(info.name, info.nick, info.description, nullptr,
                              flags_of(info, false));
}

GParamSpec* make_spec(const PropertyInfo& info, const NumberRows& /*initial*/) {
  return make_spec(info, std::vector<double>());
}

GParamSpec* make_spec(const PropertyInfo& info, const SharedSample& /*initial*/) {
  return g_param_spec_boxed(info.name, info.nick, info.description, GST_TYPE_SAMPLE,
                            flags_of(info, false));
}

GParamSpec* make_enum_spec(const PropertyInfo& info, int initial, GType type) {
  return g_param_spec_enum(info.name, info.nick, info.description, type, initial, flags_of(info));
}

void read_value(const GValue* value, bool& field) { field = g_value_get_boolean(value) != FALSE; }
void read_value(const GValue* value, int& field) { field = g_value_get_int(value); }
void read_value(const GValue* value, guint& field) { field = g_value_get_uint(value); }
void read_value(const GValue* value, double& field) { field = g_value_get_double(value); }
void read_value(const GValue* value, guint64& field) { field = g_value_get_uint64(value); }

void read_value(const GValue* value, std::string& field) {
  const char* text = g_value_get_string(value);
  field = text != nullptr ? text : "";
}

void read_value(const GValue* value, SharedSample& field) {
  field = MiniObjectPtr<GstSample>(static_cast<GstSample*>(g_value_dup_boxed(value)));
}

void read_value(const GValue* value, std::vector<double>& field) {
  field.resize(gst_value_array_get_size(value));
  for (guint i = 0; i < field.size(); ++i) {
    field[i] = number_in(gst_value_array_get_value(value, i));
  }
}

void read_value(const GValue* value, NumberRows& field) {
  field.assign(gst_value_array_get_size(value), {});
  for (guint i = 0; i < field.size(); ++i) {
    const GValue* row = gst_value_array_get_value(value, i);
    if (G_VALUE_TYPE(row) == GST_TYPE_ARRAY) read_value(row, field[i]);
  }
}

void write_value(GValue* value, bool field) { g_value_set_boolean(value, field ? TRUE : FALSE); }
void write_value(GValue* value, int field) { g_value_set_int(value, field); }
void write_value(GValue* value, guint field) { g_value_set_uint(value, field); }
void write_value(GValue* value, double field) { g_value_set_double(value, field); }
void write_value(GValue* value, guint64 field) { g_value_set_uint64(value, field); }

void write_value(GValue* value, const std::string& field) {
  g_value_set_string(value, field.empty() ? nullptr : field.c_str());
}

void write_value(GValue* value, const SharedSample& field) {
  g_value_set_boxed(value, field.get());
}

void write_value(GValue* value, const std::vector<double>& field) {
  for (const double number : field) {
    GValue item = G_VALUE_INIT;
    g_value_set_double(g_value_init(&item, G_TYPE_DOUBLE), number);
    gst_value_array_append_and_take_value(value, &item);
  }
}

void write_value(GValue* value, const NumberRows& field) {
  for (const std::vector<double>& numbers : field) {
    GValue row = G_VALUE_INIT;
    write_value(g_value_init(&row, GST_TYPE_ARRAY), numbers);
    gst_value_array_append_and_take_value(value, &row);
  }
}

PropertyInfo with_needs(PropertyInfo info, const std::vector<const char*>& settings) {
  std::string text = info.description;
  for (const char* setting : settings) {
    text += concat(setting == settings.front() ? ". Needs " : ", and ", setting);
  }
  info.description = g_intern_string(text.c_str());
  return info;
}

void warn_of(GstElement* element, const std::vector<SetInVain>& settings) {
  for (const auto& [property, missing] : settings) {
    post_warning(element, GST_RESOURCE_ERROR_SETTINGS,
                 concat("Property ", property, " has no effect without ", missing, "."));
  }
}

bool may_change(GObject* object, const GParamSpec* spec) {
  if ((spec->flags & GST_PARAM_MUTABLE_READY) == 0) return true;
  GST_OBJECT_LOCK(object);
  const bool running = GST_STATE(object) > GST_STATE_READY;
  GST_OBJECT_UNLOCK(object);
  if (running) {
    post_warning(GST_ELEMENT(object), GST_RESOURCE_ERROR_SETTINGS,
                 concat("Property ", spec->name,
                        " keeps its value: it changes only in the NULL and READY states."));
  }
  return !running;
}

}  // namespace cudafilters
